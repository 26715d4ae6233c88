{{- /* Listens on nothing. `kubectl exec` runs `kitter access` and `kitter restore` in it. */ -}}
{{- $own := list . "admin" }}
{{ include "kitter.account" $own }}
---
{{ include "kitter.statefulSet" $own }}
  template:
    metadata:
      labels: {{- include "kitter.labels" $own | nindent 8 }}
    spec:
      {{- include "kitter.pod" $own | nindent 6 }}
      terminationGracePeriodSeconds: 0
      initContainers: {{- include "kitter.credentials" $own | nindent 8 }}
      containers:
        - name: admin
          image: {{ include "kitter.image" $own }}
          command: [sleep, infinity]
          env: {{- include "kitter.env" $own | nindent 12 }}
          readinessProbe: {exec: {command: [test, -w, /data]}, periodSeconds: 30}
          livenessProbe: {exec: {command: [test, -r, /credentials/profile.pem]}, periodSeconds: 60}
          volumeMounts:
            {{- include "kitter.mounts" $own | nindent 12 }}
            - {name: data, mountPath: /data}
            - {name: authority, mountPath: /authority, readOnly: true}
            {{- if not .Values.graph.address }}
            - {name: neo4j, mountPath: /neo4j, readOnly: true}
            {{- end }}
          {{- include "kitter.container" $own | nindent 10 }}
      volumes:
        {{- include "kitter.volumes" $own | nindent 8 }}
        - {name: data, persistentVolumeClaim: {claimName: {{ include "kitter.name" (list . "data") }}}}
        {{- if not .Values.graph.address }}
        - {name: neo4j, secret: {secretName: {{ include "kitter.neo4jSecret" . }}}}
        {{- end }}

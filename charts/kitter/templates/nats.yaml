{{- if not .Values.nats.address }}
{{- $own := list . "nats" }}
{{ include "kitter.account" $own }}
---
apiVersion: v1
kind: Service
metadata: {{- include "kitter.metadata" $own | nindent 2 }}
spec:
  selector: {{- include "kitter.selector" $own | nindent 4 }}
  ports: [{name: nats, port: {{ include "kitter.port" $own }}}]
---
{{ include "kitter.statefulSet" $own }}
  template:
    metadata:
      labels: {{- include "kitter.labels" $own | nindent 8 }}
    spec:
      {{- include "kitter.pod" $own | nindent 6 }}
      initContainers:
        {{- include "kitter.credentials" $own | nindent 8 }}
        - name: config
          image: {{ include "kitter.image" (list . "admin") }}
          command: [kitter, access, nats-config, /credentials/profile.pem, --store, /data, --out, /credentials/nats.conf]
          env: {{- include "kitter.env" $own | nindent 12 }}
          volumeMounts:
            - {name: credentials, mountPath: /credentials}
            - {name: data, mountPath: /data, readOnly: true}
          {{- include "kitter.container" (list . "admin") | nindent 10 }}
      containers:
        - name: nats
          image: {{ .Values.nats.image }}
          command: [nats-server, --config, /credentials/nats.conf]
          {{- /* The monitoring port has no password, so it is on the pod's loopback. It also reports a full disk. */}}
          {{- $check := printf "[wget, -q, --spider, 'http://127.0.0.1:%s/healthz']" (include "kitter.port" (list . "health")) }}
          startupProbe: {exec: {command: {{ $check }}}, periodSeconds: 1, failureThreshold: 600}
          readinessProbe: {exec: {command: {{ $check }}}, periodSeconds: 2, timeoutSeconds: 2}
          livenessProbe: {exec: {command: {{ $check }}}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
          volumeMounts:
            {{- include "kitter.mounts" $own | nindent 12 }}
            - {name: data, mountPath: /data}
          {{- include "kitter.container" $own | nindent 10 }}
      volumes:
        {{- include "kitter.volumes" $own | nindent 8 }}
        - {name: data, persistentVolumeClaim: {claimName: {{ include "kitter.name" $own }}}}
{{- end }}

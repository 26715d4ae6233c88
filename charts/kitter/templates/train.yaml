{{- /* Takes its jobs from the data folder, so it has no certificate and reaches no other pod. */ -}}
{{- if (.Values.train).enabled }}
{{- $own := list . "train" }}
{{ include "kitter.account" $own }}
---
{{ include "kitter.statefulSet" $own }}
  template:
    metadata:
      labels: {{- include "kitter.labels" $own | nindent 8 }}
    spec:
      {{- include "kitter.pod" $own | nindent 6 }}
      containers:
        - name: train
          image: {{ include "kitter.image" $own }}
          command: [kitter, parts, trainer]
          env: [{name: KITTER_HOME, value: /data/home}]
          readinessProbe: {exec: {command: [test, -w, /data/home/run/training]}, periodSeconds: 10}
          livenessProbe: {exec: {command: [test, -w, /data]}, periodSeconds: 60}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /data}
          {{- include "kitter.container" $own | nindent 10 }}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: data, persistentVolumeClaim: {claimName: {{ include "kitter.name" (list . "data") }}}}
{{- end }}

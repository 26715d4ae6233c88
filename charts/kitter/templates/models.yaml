{{- /* No pod restarts for a model. One hook puts it through the gate, and another swaps it into the running service. */ -}}
{{- $own := list . "admin" }}
{{- $hooks := dict "gate" "pre-upgrade" "swap" "post-install,post-upgrade,post-rollback" }}
{{- range $kind, $image := ternary dict .Values.models .Values.stopped }}
{{- $example := get (dict "links" "/example-models/links" "detector" "/example-models/parts") $kind }}
{{- $folder := ternary $example "/tmp/model" (empty $image) }}
{{- range $action, $when := ternary (omit $hooks "gate") $hooks (empty $folder) }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "kitter.metadata" (list $ (printf "%s-%s" $kind $action)) | nindent 2 }}
  annotations:
    helm.sh/hook: {{ $when }}
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- /* A swap may have to wait for services that are starting. */}}
  backoffLimit: {{ if eq $action "gate" }}0{{ else }}6{{ end }}
  activeDeadlineSeconds: 900
  template:
    metadata:
      labels: {{- include "kitter.labels" (list $ "job") | nindent 8 }}
    spec:
      {{- include "kitter.pod" $own | nindent 6 }}
      restartPolicy: Never
      initContainers:
        {{- include "kitter.credentials" $own | nindent 8 }}
        {{- if $image }}
        {{- /* A model's image holds no program, so it borrows one to copy itself out. */}}
        - name: lend-busybox
          image: {{ include "kitter.image" $own }}
          command: [cp, /bin/busybox, /tmp/busybox]
          volumeMounts: [{name: tmp, mountPath: /tmp}]
          {{- include "kitter.container" $own | nindent 10 }}
        - name: model
          image: {{ $image | quote }}
          command: [/tmp/busybox, cp, -r, /model, /tmp/model]
          volumeMounts: [{name: tmp, mountPath: /tmp}]
          {{- include "kitter.container" $own | nindent 10 }}
        {{- end }}
      containers:
        - name: {{ $action }}
          image: {{ include "kitter.image" $own }}
          command:
            - kitter
            - model
            {{- if eq $action "gate" }}
            - gate
            - {{ $folder }}
            - --kind={{ $kind }}
            {{- if $.Values.gate.allowLittleEvidence }}
            - --allow-little-evidence
            {{- end }}
            {{- else if $image }}
            - swap
            - {{ $folder }}
            - --kind={{ $kind }}
            - --ungated
            {{- else }}
            - revert
            - {{ $kind }}
            - --default
            {{- end }}
            - {{ printf "--chart-value=%s" $image | quote }}
          env: [{name: KITTER_PROFILE, value: /credentials/profile.pem}]
          volumeMounts: {{- include "kitter.mounts" $own | nindent 12 }}
          {{- include "kitter.container" $own | nindent 10 }}
      volumes: {{- include "kitter.volumes" $own | nindent 8 }}
{{- end }}
{{- end }}

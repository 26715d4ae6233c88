{{- $sizes := dict "data" .Values.storage.data }}
{{- if not .Values.nats.address }}{{ $_ := set $sizes "nats" .Values.nats.storage }}{{ end }}
{{- if include "kitter.bundlesNeo4j" . }}{{ $_ := set $sizes "neo4j" .Values.neo4j.storage }}{{ end }}
{{- range $name, $size := $sizes }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "kitter.metadata" (list $ $name) | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
    kitter/holds: {{ $.Values.cell.kind }} {{ include "kitter.cellId" $ }}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: {{ $size }}}}
  {{- with $.Values.storage.className }}
  storageClassName: {{ . | quote }}
  {{- end }}
{{- end }}
{{- range $name, $files := dict "setup" .Values.cell.files "templates" .Values.cell.templates }}
{{- if $files }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "kitter.metadata" (list $ $name) | nindent 2 }}
data: {{ toJson $files }}
{{- end }}
{{- end }}

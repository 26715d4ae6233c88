{{/* What the cell is made of. A template that needs a service takes (list $ SERVICE). */}}

{{- define "kitter.cellId" -}}
{{ .Values.cell.id | default .Release.Name }}
{{- end }}

{{- define "kitter.name" -}}
{{ (first .).Release.Name }}-{{ last . }}
{{- end }}

{{/* kitter's own services that this release runs. */}}
{{- define "kitter.services" -}}
perception state inference transfer motion console archive
{{- if not .Values.graph.address }} graph{{ end }}
{{- if eq .Values.cell.kind "simulated" }} simulator{{ end }}
{{- end }}

{{- define "kitter.bundlesNeo4j" -}}
{{ if not (or .Values.graph.address .Values.neo4j.url) }}true{{ end }}
{{- end }}

{{- define "kitter.port" -}}
{{- $offsets := dict "page" 0 "perception" 1 "state" 2 "graph" 3 "inference" 4 "transfer" 5 "motion" 6 "console" 7 "archive" 8 "simulator" 9 "health" 10 "metrics" 11 "nats" 12 -}}
{{ add (first .).Values.firstPort (get $offsets (last .)) }}
{{- end }}

{{- define "kitter.address" -}}
{{ include "kitter.name" . }}:{{ include "kitter.port" . }}
{{- end }}

{{- define "kitter.image" -}}
{{- $root := first . -}}
{{ $root.Values.image.prefix }}-{{ last . }}:{{ $root.Values.image.tag | default $root.Chart.AppVersion }}
{{- end }}

{{- define "kitter.selector" -}}
app.kubernetes.io/name: kitter
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- with last . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{- define "kitter.labels" -}}
{{ include "kitter.selector" . }}
kitter/cell: {{ include "kitter.cellId" (first .) | quote }}
{{- end }}

{{- define "kitter.metadata" -}}
name: {{ include "kitter.name" . }}
labels: {{- include "kitter.labels" . | nindent 2 }}
{{- end }}

{{- define "kitter.neo4jSecret" -}}
{{ .Values.neo4j.existingSecret | default (include "kitter.name" (list . "neo4j")) }}
{{- end }}

{{- define "kitter.robotAddress" -}}
{{ dig "robot" "address" "" (get .Values.cell.files "cell.yaml" | fromYaml) }}
{{- end }}

{{- /* Each is generated once. An upgrade, and an install after an uninstall, find it again. */ -}}
{{- $secrets := dict "metrics" (dict "token" (randAlphaNum 40 | b64enc)) }}
{{- if and (include "kitter.bundlesNeo4j" .) (not .Values.neo4j.existingSecret) }}
  {{- $_ := set $secrets "neo4j" (dict "password" (randAlphaNum 40 | b64enc)) }}
{{- end }}
{{- if not .Values.authority.existingSecret }}
  {{- $authority := genCAWithKey "kitter authority" 7300 (genPrivateKey "ecdsa") }}
  {{- $_ := set $secrets "authority" (dict "tls.crt" ($authority.Cert | b64enc) "tls.key" ($authority.Key | b64enc)) }}
{{- end }}
{{- range $name, $generated := $secrets }}
{{- $existing := lookup "v1" "Secret" $.Release.Namespace (include "kitter.name" (list $ $name)) }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "kitter.metadata" (list $ $name) | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
data: {{ $existing.data | default $generated | toJson }}
{{- end }}

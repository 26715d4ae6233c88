{{- /* Who calls whom. All else is refused, in both directions. */ -}}
{{- $services := include "kitter.services" . | splitList " " }}
{{- $all := list "perception" "state" "graph" "inference" "transfer" "motion" "console" "archive" }}
{{- $calls := dict
  "perception" (list "nats")
  "state" (list "nats" "graph" "inference" "transfer" "perception" "motion")
  "graph" (list "nats" "neo4j")
  "inference" (list "nats")
  "transfer" (list "nats" "graph" "motion")
  "motion" (list "nats")
  "console" (append (without $all "console") "nats")
  "archive" (list "nats" "graph" "inference" "perception")
  "simulator" (list "nats" "state" "graph" "motion" "perception")
  "admin" (concat $all (list "nats" "neo4j" "simulator"))
  "job" (append $all "simulator")
}}
{{- $pods := concat $services (list "admin" "job") }}
{{- if not .Values.nats.address }}{{ $pods = append $pods "nats" }}{{ end }}
{{- if include "kitter.bundlesNeo4j" . }}{{ $pods = append $pods "neo4j" }}{{ end }}
{{- $devices := dict "motion" (list 29999 30001 30002 30003 30004 63352) "perception" (list 8080) }}

{{- define "kitter.pods" -}}
podSelector: {matchLabels: {{ include "kitter.selector" . | fromYaml | toJson }}}
{{- end }}
{{- define "kitter.ports" -}}
ports: [{{ range $index, $port := . }}{{ if $index }}, {{ end }}{port: {{ $port }}}{{ end }}]
{{- end }}
{{- define "kitter.servicePort" -}}
ports: [{port: {{ if eq (last .) "neo4j" }}7687{{ else }}{{ include "kitter.port" . }}{{ end }}}]
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "kitter.metadata" (list . "closed") | nindent 2 }}
spec:
  {{ include "kitter.pods" (list . "") }}
  policyTypes: [Ingress, Egress]
  egress:
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}}]
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
{{- range $pod := $pods }}
{{- $own := list $ $pod }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "kitter.metadata" $own | nindent 2 }}
spec:
  {{ include "kitter.pods" $own }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- range $caller, $callees := $calls }}
    {{- if and (has $pod $callees) (has $caller $pods) }}
    - from: [{ {{- include "kitter.pods" (list $ $caller) -}} }]
      {{ include "kitter.servicePort" $own }}
    {{- end }}
    {{- end }}
    {{- if has $pod (list "nats" "graph") }}
    {{- range $.Values.guests }}
    - from:
        - podSelector: {matchLabels: {kitter/cell: {{ .id | quote }}}}
          namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ .namespace | default $.Release.Namespace | quote }}}}
      {{ include "kitter.servicePort" $own }}
    {{- end }}
    {{- end }}
    {{- if eq $pod "simulator" }}
    {{- range $caller, $ports := $devices }}
    - from: [{ {{- include "kitter.pods" (list $ $caller) -}} }]
      {{ include "kitter.ports" $ports }}
    {{- end }}
    {{- else if and $.Values.expose.host (has $pod $services) }}
    - {{ include "kitter.servicePort" $own }}
    {{- if eq $pod "console" }}
    - {{ include "kitter.servicePort" (list $ "page") }}
    {{- end }}
    {{- end }}
    {{- if and $.Values.monitoring.peers (has $pod $services) }}
    - from: {{ toJson $.Values.monitoring.peers }}
      {{ include "kitter.servicePort" (list $ "metrics") }}
    {{- end }}
  egress:
    {{- range $callee := get $calls $pod | default list }}
    {{- if has $callee $pods }}
    - to: [{ {{- include "kitter.pods" (list $ $callee) -}} }]
      {{ include "kitter.servicePort" (list $ $callee) }}
    {{- else if dig $callee "peers" "" $.Values.AsMap }}
    {{- $outside := get $.Values $callee }}
    - to: {{ toJson $outside.peers }}
      {{- /* Held to the one port, so that a wide peer does not open the robot's. */}}
      ports: [{port: {{ $outside.address | default $outside.url | regexFind ":[0-9]+$" | default ":7687" | trimPrefix ":" }}}]
    {{- end }}
    {{- end }}
    {{- if and (hasKey $devices $pod) (has "simulator" $pods) }}
    - to: [{ {{- include "kitter.pods" (list $ "simulator") -}} }]
      {{ include "kitter.ports" (get $devices $pod) }}
    {{- else if eq $pod "motion" }}
    - to: [{ipBlock: {cidr: {{ include "kitter.robotAddress" $ }}/32}}]
      {{ include "kitter.ports" $devices.motion }}
    {{- else if eq $pod "perception" }}
    {{- range $.Values.cell.cameraAddresses }}
    - to: [{ipBlock: {cidr: {{ . }}/32}}]
    {{- end }}
    {{- end }}
{{- end }}

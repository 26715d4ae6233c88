{{- /* Values that fit the schema and still make no cell. */ -}}
{{- if gt (len .Release.Name) 35 }}
  {{- fail "the release's name must be at most 35 characters, since the workloads' names are made from it" }}
{{- end }}
{{- if eq .Values.cell.kind "real" }}
  {{- $robot := include "kitter.robotAddress" . }}
  {{- if not (regexMatch "^([0-9]{1,3}\\.){3}[0-9]{1,3}$" $robot) }}
    {{- fail "a real cell needs cell.files with a cell.yaml whose robot.address is an IP address" }}
  {{- end }}
  {{- if has $robot .Values.cell.cameraAddresses }}
    {{- fail "cell.cameraAddresses holds the robot's address, which only motion may reach" }}
  {{- end }}
{{- else if or .Values.cell.files .Values.neo4j.url }}
  {{- fail "a simulated cell takes neither cell.files nor neo4j.url; for a real one, set cell.kind=real" }}
{{- end }}
{{- range $name, $where := dict "nats" .Values.nats.address "graph" .Values.graph.address "neo4j" .Values.neo4j.url }}
  {{- if and $where (not (get $.Values $name).peers) }}
    {{- fail (printf "%s is outside this release, so %s.peers must say where, for the network policies" $name $name) }}
  {{- end }}
{{- end }}
{{- if and .Values.graph.address (not .Values.nats.address) }}
  {{- fail "a shared graph service reads this cell's log, so nats.address must name the NATS that it uses" }}
{{- end }}
{{- if and .Values.nats.address (not .Values.authority.existingSecret) }}
  {{- fail "an external NATS must trust this cell; name their common authority in authority.existingSecret" }}
{{- end }}
{{- if and .Values.neo4j.url (not .Values.neo4j.existingSecret) }}
  {{- fail "neo4j.url needs neo4j.existingSecret" }}
{{- end }}
{{- with (lookup "v1" "PersistentVolumeClaim" .Release.Namespace (include "kitter.name" (list . "data"))) }}
  {{- $was := get .metadata.annotations "kitter/holds" }}
  {{- if ne $was (printf "%s %s" $.Values.cell.kind (include "kitter.cellId" $)) }}
    {{- fail (printf "this release's volume holds the records of the cell %q; neither kind nor id can change" $was) }}
  {{- end }}
{{- end }}

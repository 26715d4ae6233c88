{{/* What every pod of the cell has in common. Each template takes (list $ SERVICE). */}}

{{- define "kitter.pod" -}}
{{- $root := first . -}}
serviceAccountName: {{ include "kitter.name" . }}
automountServiceAccountToken: false
{{- /* Variables named after a Service would be read as settings. */}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
  {{- if and (eq (last .) "perception") $root.Values.cell.cameraDevice.resource }}
  supplementalGroups: [{{ $root.Values.cell.cameraDevice.group }}]
  {{- end }}
{{- /* The services share a data folder and a monotonic clock. */}}
affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector:
          matchLabels: {{- include "kitter.selector" (list $root "") | nindent 12 }}
nodeSelector: {{ toJson $root.Values.nodeSelector }}
tolerations: {{ toJson $root.Values.tolerations }}
imagePullSecrets: {{ toJson $root.Values.image.pullSecrets }}
{{- end }}

{{- define "kitter.container" -}}
{{- $root := first . -}}
{{- $resources := deepCopy (get $root.Values.resources (last .)) -}}
{{- if and (eq (last .) "perception") $root.Values.cell.cameraDevice.resource -}}
{{- $_ := set $resources.limits $root.Values.cell.cameraDevice.resource 1 -}}
{{- end -}}
imagePullPolicy: {{ $root.Values.image.pullPolicy }}
resources: {{ toJson $resources }}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}

{{- define "kitter.env" -}}
{{- $root := first . }}{{ $service := last . }}{{ $values := $root.Values -}}
{{- $addresses := dict "nats" ($values.nats.address | default (include "kitter.address" (list $root "nats"))) "graph" $values.graph.address -}}
{{- range include "kitter.services" $root | splitList " " -}}
  {{- $_ := set $addresses . (include "kitter.address" (list $root .)) -}}
{{- end -}}
{{- $_ := set $addresses "page" (printf "%s:%s" (include "kitter.name" (list $root "console")) (include "kitter.port" (list $root "page"))) -}}
{{- range list "health" "metrics" -}}
  {{- $_ := set $addresses (printf "%s-%s" $service .) (printf "%s:%s" (include "kitter.name" (list $root $service)) (include "kitter.port" (list $root .))) -}}
{{- end -}}
{{- $guests := list }}{{ range $values.guests }}{{ $guests = append $guests .id }}{{ end -}}
- {name: KITTER_HOME, value: /data/home}
- {name: KITTER_CELL_ID, value: {{ include "kitter.cellId" $root | quote }}}
- {name: KITTER_CELL_KIND, value: {{ $values.cell.kind }}}
- {name: KITTER_CELL_FILE, value: /setup/cell.yaml}
- {name: KITTER_ADDRESSES, value: {{ toJson $addresses | quote }}}
- {name: KITTER_LISTEN_HOST, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
- {name: KITTER_PUBLIC_HOST, value: {{ $values.expose.host | quote }}}
- {name: KITTER_PROFILE, value: /credentials/profile.pem}
- {name: KITTER_METRICS_TOKEN_FILE, value: /metrics/token}
{{- if has $service (list "graph" "nats") }}
- {name: KITTER_GUEST_CELLS, value: {{ toJson $guests | quote }}}
{{- end }}
{{- if and (has $service (list "graph" "admin")) (not $values.graph.address) }}
- {name: KITTER_NEO4J_URL, value: {{ $values.neo4j.url | default (printf "bolt://%s:7687" (include "kitter.name" (list $root "neo4j"))) | quote }}}
- {name: KITTER_NEO4J_USER, value: {{ $values.neo4j.user | quote }}}
- {name: KITTER_NEO4J_DATABASE, value: {{ $values.neo4j.database | quote }}}
- {name: KITTER_NEO4J_PASSWORD_FILE, value: /neo4j/password}
{{- end }}
{{- if eq $service "admin" }}
- {name: KITTER_AUTHORITY, value: /authority}
{{- else if eq $service "archive" }}
- {name: KITTER_KEEP_DAYS, value: {{ $values.retention.days | quote }}}
- {name: KITTER_KEEP_PICTURES_GB, value: {{ $values.retention.picturesGb | quote }}}
{{- else if eq $service "simulator" }}
- {name: KITTER_SCENARIO_FILE, value: /setup/scenario.json}
{{- end }}
{{- if and (has $service (list "transfer" "archive")) $values.cell.templates }}
- {name: KITTER_TEMPLATES, value: /templates}
{{- end }}
{{- end }}

{{/* Each pod gets a new certificate when it starts. Only this container, and the admin pod, see the authority's key. */}}
{{- define "kitter.credentials" -}}
- name: credentials
  image: {{ include "kitter.image" (list (first .) "admin") }}
  command: [kitter, access, issue, {{ last . }}, --authority, /authority, --out, /credentials/profile.pem]
  env: {{- include "kitter.env" . | nindent 4 }}
  volumeMounts:
    - {name: authority, mountPath: /authority, readOnly: true}
    - {name: credentials, mountPath: /credentials}
  {{- include "kitter.container" (list (first .) "admin") | nindent 2 }}
{{- end }}

{{- define "kitter.volumes" -}}
{{- $root := first . -}}
- {name: tmp, emptyDir: {}}
- {name: credentials, emptyDir: {medium: Memory}}
- {name: authority, secret: {secretName: {{ $root.Values.authority.existingSecret | default (include "kitter.name" (list $root "authority")) }}}}
{{- end }}

{{- define "kitter.mounts" -}}
- {name: tmp, mountPath: /tmp}
- {name: credentials, mountPath: /credentials, readOnly: true}
{{- end }}

{{/* At most one pod, also during an upgrade. Parallel lets a rollback replace a pod that never became ready. */}}
{{- define "kitter.statefulSet" -}}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "kitter.metadata" . | nindent 2 }}
spec:
  replicas: {{ if and (first .).Values.stopped (not (has (last .) (list "nats" "neo4j" "admin"))) }}0{{ else }}1{{ end }}
  podManagementPolicy: Parallel
  serviceName: {{ include "kitter.name" . }}
  selector:
    matchLabels: {{- include "kitter.selector" . | nindent 6 }}
{{- end }}

{{- define "kitter.account" -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "kitter.metadata" . | nindent 2 }}
automountServiceAccountToken: false
{{- end }}

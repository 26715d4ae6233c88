{{- range $service := include "kitter.services" . | splitList " " }}
{{- $own := list $ $service }}
{{- $health := include "kitter.port" (list $ "health") }}
{{- $isExposed := and $.Values.expose.host (ne $service "simulator") }}
{{- $hasTemplates := and (has $service (list "transfer" "archive")) $.Values.cell.templates }}
---
{{ include "kitter.account" $own }}
---
apiVersion: v1
kind: Service
metadata: {{- include "kitter.metadata" $own | nindent 2 }}
spec:
  selector: {{- include "kitter.selector" $own | nindent 4 }}
  {{- /* A service that is not ready still answers Stop, and says what it lacks. */}}
  publishNotReadyAddresses: true
  {{- if eq $service "simulator" }}
  {{- /* The simulated devices listen at this name, on ports of their own. */}}
  clusterIP: None
  {{- else if $isExposed }}
  type: {{ $.Values.expose.type }}
  loadBalancerSourceRanges: {{ toJson $.Values.expose.from }}
  {{- end }}
  ports:
    - {name: grpc, port: {{ include "kitter.port" $own }}}
    {{- if eq $service "console" }}
    - {name: page, port: {{ include "kitter.port" (list $ "page") }}}
    {{- end }}
---
{{ include "kitter.statefulSet" $own }}
  template:
    metadata:
      labels: {{- include "kitter.labels" $own | nindent 8 }}
      annotations:
        kitter/setup: {{ list $.Values.cell.files $hasTemplates | toJson | sha256sum }}
    spec:
      {{- include "kitter.pod" $own | nindent 6 }}
      initContainers:
        {{- include "kitter.credentials" $own | nindent 8 }}
        {{- if eq $.Values.cell.kind "simulated" }}
        - name: setup
          image: {{ include "kitter.image" (list $ "admin") }}
          command: [python, -m, kitter_simulator.setup, {{ include "kitter.name" (list $ "simulator") }}, /setup]
          volumeMounts: [{name: setup, mountPath: /setup}]
          {{- include "kitter.container" (list $ "admin") | nindent 10 }}
        {{- end }}
      containers:
        - name: {{ $service }}
          image: {{ include "kitter.image" $own }}
          command: [kitter, serve, {{ $service }}]
          env: {{- include "kitter.env" $own | nindent 12 }}
          ports:
            - {name: grpc, containerPort: {{ include "kitter.port" $own }}}
            - {name: metrics, containerPort: {{ include "kitter.port" (list $ "metrics") }}}
          startupProbe: {grpc: {port: {{ $health }}, service: live}, periodSeconds: 1, failureThreshold: 120}
          livenessProbe: {grpc: {port: {{ $health }}, service: live}, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {grpc: {port: {{ $health }}}, periodSeconds: 2, timeoutSeconds: 2}
          volumeMounts:
            {{- include "kitter.mounts" $own | nindent 12 }}
            - {name: data, mountPath: /data}
            - {name: setup, mountPath: /setup, readOnly: true}
            - {name: metrics, mountPath: /metrics, readOnly: true}
            {{- if eq $service "graph" }}
            - {name: neo4j, mountPath: /neo4j, readOnly: true}
            {{- else if $hasTemplates }}
            - {name: templates, mountPath: /templates, readOnly: true}
            {{- end }}
          {{- include "kitter.container" $own | nindent 10 }}
      volumes:
        {{- include "kitter.volumes" $own | nindent 8 }}
        - {name: data, persistentVolumeClaim: {claimName: {{ include "kitter.name" (list $ "data") }}}}
        - {name: metrics, secret: {secretName: {{ include "kitter.name" (list $ "metrics") }}}}
        {{- if $.Values.cell.files }}
        - {name: setup, configMap: {name: {{ include "kitter.name" (list $ "setup") }}}}
        {{- else }}
        - {name: setup, emptyDir: {}}
        {{- end }}
        {{- if eq $service "graph" }}
        - {name: neo4j, secret: {secretName: {{ include "kitter.neo4jSecret" $ }}}}
        {{- else if $hasTemplates }}
        - {name: templates, configMap: {name: {{ include "kitter.name" (list $ "templates") }}}}
        {{- end }}
{{- end }}

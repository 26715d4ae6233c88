{{- if include "kitter.bundlesNeo4j" . }}
{{- $own := list . "neo4j" }}
{{ include "kitter.account" $own }}
---
apiVersion: v1
kind: Service
metadata: {{- include "kitter.metadata" $own | nindent 2 }}
spec:
  selector: {{- include "kitter.selector" $own | nindent 4 }}
  ports: [{name: bolt, port: 7687}]
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "kitter.metadata" $own | nindent 2 }}
data:
  neo4j.conf: |
    server.directories.data=/data
    server.directories.logs=/tmp/logs
    server.directories.run=/tmp/run
    server.bolt.listen_address=0.0.0.0:7687
    # The driver gives up a silent link after twice this, which is two minutes by default.
    server.bolt.connection_keep_alive=2500ms
    server.bolt.connection_keep_alive_for_requests=ALL
    server.bolt.connection_keep_alive_streaming_scheduling_interval=500ms
    server.http.enabled=false
    server.memory.heap.max_size=1g
    server.memory.pagecache.size=512m
    db.transaction.timeout=10m
    db.tx_log.rotation.retention_policy=1G size
    dbms.usage_report.enabled=false
---
{{ include "kitter.statefulSet" $own }}
  template:
    metadata:
      labels: {{- include "kitter.labels" $own | nindent 8 }}
    spec:
      {{- include "kitter.pod" $own | nindent 6 }}
      terminationGracePeriodSeconds: 120
      containers:
        - name: neo4j
          image: {{ .Values.neo4j.image }}
          {{- /* The image's own entry point writes to its file system. The password is set on an empty volume only. */}}
          command: [sh, -c, 'neo4j-admin dbms set-initial-password "$(cat /neo4j/password)"; exec neo4j console']
          env: [{name: NEO4J_CONF, value: /conf}]
          startupProbe: {tcpSocket: {port: 7687}, periodSeconds: 2, failureThreshold: 300}
          readinessProbe: {tcpSocket: {port: 7687}, periodSeconds: 5}
          livenessProbe: {tcpSocket: {port: 7687}, periodSeconds: 20, failureThreshold: 6}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /data}
            - {name: conf, mountPath: /conf, readOnly: true}
            - {name: password, mountPath: /neo4j, readOnly: true}
          {{- include "kitter.container" $own | nindent 10 }}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: data, persistentVolumeClaim: {claimName: {{ include "kitter.name" $own }}}}
        - {name: conf, configMap: {name: {{ include "kitter.name" $own }}}}
        - {name: password, secret: {secretName: {{ include "kitter.neo4jSecret" . }}}}
{{- end }}

{{- $own := list . "admin" }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "kitter.name" (list . "test") }}
  labels: {{- include "kitter.labels" (list . "job") | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "kitter.pod" $own | nindent 2 }}
  restartPolicy: Never
  initContainers: {{- include "kitter.credentials" $own | nindent 4 }}
  containers:
    - name: status
      image: {{ include "kitter.image" $own }}
      {{- /* The console's link holds a key, which belongs in no log. */}}
      command: [bash, -o, pipefail, -c, "kitter status | grep -v '^Console'"]
      env: [{name: KITTER_PROFILE, value: /credentials/profile.pem}]
      volumeMounts: {{- include "kitter.mounts" $own | nindent 8 }}
      {{- include "kitter.container" $own | nindent 6 }}
  volumes: {{- include "kitter.volumes" $own | nindent 4 }}

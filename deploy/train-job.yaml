# Trains a link model on the accepted facts of a cell's graph, and packs it. See docs/upgrades.md.
apiVersion: batch/v1
kind: Job
metadata:
  name: kitter-train
spec:
  backoffLimit: 0
  template:
    metadata:
      # With these labels, the network policies of the release `cell` let it reach the graph service.
      labels: {app.kubernetes.io/name: kitter, app.kubernetes.io/instance: cell, app.kubernetes.io/component: job}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector: {matchLabels: {app.kubernetes.io/name: kitter, app.kubernetes.io/instance: cell}}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: train
          image: localhost/kitter-train:0.1.0
          command:
            - sh
            - -ec
            - |
              kitter model train --from-graph --cell /profile/profile.pem --minutes 5 --out /tmp/model
              kitter model pack /tmp/model --out /data/links.tar
          env: [{name: KITTER_HOME, value: /tmp/home}]
          resources: {requests: {cpu: 100m, memory: 2Gi}, limits: {cpu: "1", memory: 6Gi}}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /data}
            - {name: profile, mountPath: /profile, readOnly: true}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: data, persistentVolumeClaim: {claimName: cell-data}}
        - {name: profile, secret: {secretName: kitter-train}}

# What every JointEDI pod has in common.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    metadata:
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      automountServiceAccountToken: false
      # Or Kubernetes would set a JOINTEDI_ variable for each of our services.
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: jointedi
          envFrom:
            - configMapRef: {name: jointedi}
            - secretRef: {name: jointedi}
          ports: [{name: metrics, containerPort: 9464}]
          startupProbe: {httpGet: {path: /live, port: metrics}, periodSeconds: 5, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /live, port: metrics}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /ready, port: metrics}, timeoutSeconds: 5}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: state, mountPath: /state}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: state, persistentVolumeClaim: {claimName: jointedi-state}}
        - {name: tmp, emptyDir: {}}

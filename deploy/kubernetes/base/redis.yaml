apiVersion: apps/v1
kind: Deployment
metadata: {name: jointedi-redis}
spec:
  selector: {matchLabels: {app: jointedi-redis}}
  template:
    metadata: {labels: {app: jointedi-redis}}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 999, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: redis
          image: redis:7-alpine
          args: [--save, "", --maxmemory, 256mb, --maxmemory-policy, volatile-lru]
          readinessProbe: {tcpSocket: {port: 6379}}
          resources: {requests: {cpu: 100m, memory: 384Mi}, limits: {memory: 512Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Service
metadata: {name: jointedi-redis}
spec:
  selector: {app: jointedi-redis}
  ports: [{port: 6379}]
---
# Whoever can write to the cache can change what is flagged.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: jointedi-redis}
spec:
  podSelector: {matchLabels: {app: jointedi-redis}}
  ingress:
    - from: [{podSelector: {matchLabels: {app: jointedi-agent}}}]

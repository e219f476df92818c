apiVersion: apps/v1
kind: Deployment
metadata:
  name: jointedi-agent
  labels: {app.kubernetes.io/name: jointedi}
spec:
  selector: {matchLabels: {app: jointedi-agent}}
  template:
    metadata: {labels: {app: jointedi-agent}}
    spec:
      containers:
        - name: jointedi
          image: jointedi:cpu
          args: [run]
          env:
            - {name: JOINTEDI_WORKER, value: "https://jointedi-worker:8765"}
            - {name: JOINTEDI_WORKER_CA, value: "/tls/ca.crt"}
            - {name: JOINTEDI_REDIS, value: "redis://jointedi-redis:6379"}
          resources: {requests: {cpu: "1", memory: 384Mi}, limits: {memory: 1Gi}}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        - {name: tls, secret: {secretName: jointedi-tls, items: [{key: ca.crt, path: ca.crt}]}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: jointedi-agent}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: jointedi-agent}
  minReplicas: 2
  # The partitions of the posts topic. More agents would have nothing to do.
  maxReplicas: 6
  metrics:
    - type: External
      external:
        metric: {name: jointedi_lag_records}
        target: {type: AverageValue, averageValue: "20000"}

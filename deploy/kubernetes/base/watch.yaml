apiVersion: apps/v1
kind: Deployment
metadata:
  name: jointedi-watch
  labels: {app.kubernetes.io/name: jointedi}
spec:
  # It reads every partition itself, and the desk reads its findings from the shared state.
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {app: jointedi-watch}}
  template:
    metadata: {labels: {app: jointedi-watch}}
    spec:
      containers:
        - name: jointedi
          image: jointedi:cpu
          args: [watch]
          resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 1Gi}}

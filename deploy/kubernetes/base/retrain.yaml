apiVersion: apps/v1
kind: Deployment
metadata:
  name: jointedi-retrain
  labels: {app.kubernetes.io/name: jointedi}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {app: jointedi-retrain}}
  template:
    metadata: {labels: {app: jointedi-retrain}}
    spec:
      containers:
        - name: jointedi
          image: jointedi:cuda
          args: [retrain, --watch, --promote]
          env:
            - {name: JOINTEDI_FEEDBACK_STORE, value: "/store/feedback.sqlite"}
          resources: {requests: {cpu: 500m, memory: 2Gi}, limits: {memory: 4Gi}}
          volumeMounts:
            - {name: store, mountPath: /store}
      volumes:
        - {name: store, persistentVolumeClaim: {claimName: jointedi-retrain}}

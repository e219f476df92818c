apiVersion: apps/v1
kind: Deployment
metadata:
  name: jointedi-review
  labels: {app.kubernetes.io/name: jointedi}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {app: jointedi-review}}
  template:
    metadata: {labels: {app: jointedi-review}}
    spec:
      containers:
        - name: jointedi
          image: jointedi:cpu
          args: [review]
          env:
            - {name: JOINTEDI_REVIEW_HOST, value: "0.0.0.0"}
            - {name: JOINTEDI_REVIEW_CERT, value: "/tls/tls.crt"}
            - {name: JOINTEDI_REVIEW_KEY, value: "/tls/tls.key"}
            - {name: JOINTEDI_FEEDBACK_STORE, value: "/store/feedback.sqlite"}
          ports: [{name: https, containerPort: 8766}]
          resources: {requests: {cpu: 250m, memory: 256Mi}, limits: {memory: 1536Mi}}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
            - {name: store, mountPath: /store}
      volumes:
        - {name: tls, secret: {secretName: jointedi-tls}}
        - {name: store, persistentVolumeClaim: {claimName: jointedi-review}}
---
apiVersion: v1
kind: Service
metadata: {name: jointedi-review}
spec:
  selector: {app: jointedi-review}
  ports: [{port: 8766}]

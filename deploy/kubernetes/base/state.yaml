# Models, past lexicons and the watch's findings, which all pods share.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: jointedi-state}
spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 10Gi}}}
---
# SQLite is not safe on a shared volume, so review and retraining each keep a store of their own from the topic.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: jointedi-review}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: jointedi-retrain}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}

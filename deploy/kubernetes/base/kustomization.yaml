apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: jointedi

resources: [state.yaml, redis.yaml, worker.yaml, agent.yaml, review.yaml, watch.yaml, retrain.yaml, serve.yaml, forward.yaml]

patches:
  - path: shared-pod.yaml
    target: {kind: Deployment, labelSelector: app.kubernetes.io/name=jointedi}

configMapGenerator:
  - name: jointedi
    literals:
      - JOINTEDI_BROKER=kafka:9092
      - JOINTEDI_STATE_DIR=/state
      - JOINTEDI_METRICS_HOST=0.0.0.0
      - JOINTEDI_METRICS_PORT=9464

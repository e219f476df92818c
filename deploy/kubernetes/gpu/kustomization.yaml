apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../base]

patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: jointedi-worker, namespace: jointedi}
      spec:
        replicas: 1
        # A second pod would wait for ever for the one GPU.
        strategy: {type: Recreate}
        template:
          spec:
            tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
            containers:
              - name: jointedi
                image: jointedi:cuda
                args: [worker, --device, cuda]
                resources: {requests: {memory: 4Gi}, limits: {memory: 8Gi, nvidia.com/gpu: 1}}

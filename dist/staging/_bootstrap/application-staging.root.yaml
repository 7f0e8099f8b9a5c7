---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  labels:
    slipway/cluster: staging
  name: staging.root
  namespace: argocd
spec:
  destination:
    namespace: argocd
    server: https://kubernetes.default.svc
  project: default
  source:
    path: dist/staging/_gitops
    repoURL: https://git.example.com/ops.git
    targetRevision: main
  syncPolicy:
    automated:
      allowEmpty: true
      prune: true
      selfHeal: true
    retry:
      backoff:
        duration: 5s
        factor: 2
        maxDuration: 30s
      limit: -1
      refresh: true
    syncOptions:
      - ApplyOutOfSyncOnly=true

---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "1"
    slipway/holds-dependents-for: "600"
  finalizers:
    - resources-finalizer.argocd.argoproj.io/foreground
  labels:
    slipway/cluster: staging
  name: staging.pull-secrets
  namespace: argocd
spec:
  destination:
    server: https://kubernetes.default.svc
  project: default
  source:
    path: dist/staging/_pull-secrets
    repoURL: https://git.example.com/ops.git
    targetRevision: main
  syncPolicy:
    automated:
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
      - SkipDryRunOnMissingResource=true

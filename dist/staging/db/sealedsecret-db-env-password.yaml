---
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: db
  name: db-env-password
  namespace: db
spec:
  encryptedData:
    PASSWORD: "AgCCOY/uFWBI1MktEtRJPUp7g+2ninwtLPpo4cMqWTOxwH3qQwU9dDmpZm8j9bAU87fC3lTSYr3xoRGYfUPq2e0ylEohM5S2z42qLMQyjGDsM3ATg4tRVKNt3U1llyp+Pu3C1RQiiDF+Pldvn4gkrv+jGkailiHxvaTFNm+uJna39pGcEcP4bRnFtl53a6jIS9Ajr84yjkeEFjqX2m8R6E0j1495uT2VJEcd9KSRpZOE2OC7kjO6qDdnISsBqTT5BQnOnbCtY+HIHN51h8+FWl/I2jNGc8gLC1W2x51SCyAx+8/8j/miVgwYgnegKbsyB0l/uY1ifYhj4+yXwX9h+1lK3Hj19f+7+nRO6DIXYTLWLqN30Uu8DKZVBKyDyApetA9TqRj+tTpPtByUFCynq4yiHzarpRKS04C1iwqU8EhC1/cZNS8/7GpebGAZ643MB5/Bf63beccz8cs6ThUmxzfZJ4OMgBc5yLdn6oCvIoNs9rzZNjcsyjKOg6kbfbM6qv6qTx3Kx7WdqP+mJA+RkcICulfgtsP79Jo9ru8QuxGOsFM08F3uZ2/PTQiOkxhFxGFtqz6GcGOHwYP+M5hY9Z5e7sJ5fxSa/bGPxHNB4QtvCbhOn4DE4CURIQ6rJnraG67jLwjWBTsxU8WZQkSN5rwMaAVRLGTdu5RAOsUh+W2tOWllMhraGnFVPP8dlJ6+QYSmlevEPTbBKs/2N2I27Ekigf86d4H7EtkuHyj2l18qLg=="
  template:
    metadata:
      labels:
        app.kubernetes.io/name: db
      name: db-env-password
      namespace: db

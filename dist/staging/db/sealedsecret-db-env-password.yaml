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
    PASSWORD: "AgB2H7mVHUDuJD38BEHDq+YrMbvfnLuuNHjfP+aJFDikmvOL9/YBtFKUlAcOoeAq11v/fyaUtaCGXbGt5NXGVzjIIAUCpsX3CUcxeHRFm4hfLsqeAf455F4++jNtqIbJS3IaiAXbLg+QiuP063qrbTnJTr5I02LjA6xSqTLwR+w8ynFNtMpm/DSJRNi+82Du6YTKSuTTHn+yCigMJ0ZgnnlEqBN7tJmqLAnrNOOPhiGV+vMIp3wErtK6nncuBitRjoalnp90djDDowEYxRHkwyGEmzqhB1NZ0F+OGkGDAnkdm29TMBoUgbBq3H81r1dMibN/aDeLVvMssU3j1hn053jLCMlbVp+qhQs+fnGyAy4qWS+5ODzzxWqnB3A85vdXD3bnQXUXNTeQCO6Hy0LoYiQ160yClrAY+IcfA+pYioemXTYNDOcUhYRujACmnkT87PKkowVBkON8KIDBWzX6ZJiGnKqD6KTxkLYGZq2jgD73na53DB6xnhwjYc0TsM1lKMxFxD+zJh4EwUhrhuFcjVubEEqZZ4ttBO+NyCHGKACYdu1cSBx9VRUHTi1CNC0wXLePWT6WWOTe1OXkFIGZv+fJNLmyOnLlTb73Gcjs0p8ReKTii4FZ+B+fUGGq2/9gBqACDunE4pVXPVKlL5H9RmsbcWwvEpvGIS/OyDCoRYhKn4Ba9ovjtN0Pv9cWNw7NnWg1dObONokRmo225ovswj67bAWhyM5+De6EFoaMpsxPBA=="
  template:
    metadata:
      labels:
        app.kubernetes.io/name: db
      name: db-env-password
      namespace: db

---
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-200"
  labels:
    app.kubernetes.io/name: invoices
  name: invoices-env-database-url
  namespace: shop
spec:
  encryptedData:
    DATABASE_URL: "AgByHJBVl8d7N0iq8GFOf8eYo6y8VCIcTAPl2Gu4+O2JEsTMujefqcIR54roTpGvSMtiVFDI42NWDoanmxzoTbCJ54e4qmOLqSRfwlk0qBj9JFV6bfi2pY5AMSunQfm/Pn4vhOEeL4WjGoYxBY1MwL0flFjJS7yXX3wBY5800qe9H6QqMKehUhqjR8nVSgUTPxDx09Dm78uEwfE2j3zxHMAv2SAjRxKPJ82s2dpSbFn3Ei+EXGkl6e6SIR3xwVsHBPq1GDlSEpuB1VJxz0fhV1f5yhAueiaqluZwOdkw5e2cUbDI2A5KoaKvGiGSALE5kjjTjaB2waGNj41b5BiJq97ILU5yvO38ySHOuf1gm1ArarI+ZJAgL++d/I3oPiQoUwtTjd0JUYtdixRbuWL8VJt7hRNL/ahAcc1KHEyPsLwZRKU0DdUTesX+rCWoL6cTQ2Ekto1b+NAKxhvceoNCTVtZ5Q37LjnD4vI9y1LuZCu55GW826Hc8CKUIahfqwUjbT+fO6k2nVtw4AXLpJ8TemeGROpR4W4/1TDme/XBBCOQxfkIXiRjDARyB223cSpSLDbDtzVH7NT4Vo3B5OZemB1mXOcFgHSNUneaWcLCJAt1zD4TyeC9UyVSWcbkAZ26joottgzYAebdTuGrNuUMyQ8oIlbybHuLkS9AG37BVd4Iyqyz+fx51E2DpLyOLAwaumzmUNeeeECFzMiOxMox4uHVD3/gobAjAMI1RWBsam1ymOe0eYL1Aqv52UUeZnlVZ1j6kJZdtJ3Xhw=="
  template:
    metadata:
      labels:
        app.kubernetes.io/name: invoices
      name: invoices-env-database-url
      namespace: shop

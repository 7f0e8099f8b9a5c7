---
apiVersion: v1
kind: Secret
metadata:
  labels:
    app.kubernetes.io/name: shop
  name: shop-env-database-url
  namespace: shop
data:
  DATABASE_URL: "ENC[AES256_GCM,data:PMyCDxQZj9mO6zQ5fkK8SilMM2X+EOa5cEwixr72AGE85Tjr7T0gO2CAh/Ds80iAqgPU4AN4bHQP56WIPLNxAjV+hiJS6MwBKUN/6A==,iv:vnonM0G1DGm7lZtaBog3gshx9sjLXSwxJddveSco6lY=,tag:T4gTQfu/qgLSQpoOBKgqCw==,type:str]"
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBPU2crc21PSnBjcWt4eWNZ
        dXBTaCtCVnFDcS9qanJKSGdsbFl3R2FCSVdjCkVUUjM5MHB0eXdaUnk1WWx0Vmhv
        NFZvU3BuTktWcTZ6YkZjc1VPMnNnQncKLS0tIGtrTGxLT2lPWDVRT0ZFN0o2Y2lo
        ZjRaTERHWnBDWHpDdmp2aEsvemgxQ1EKwQ3mW69uRaL8BrPqb2oxplTW6+Wy4bsw
        LTEEjX62M/crqFJsaP8L+QZxdwngT00DsTZ/XR/cqf2M2QjEm2oGag==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T08:56:02Z"
  mac: "ENC[AES256_GCM,data:iTRO6sMTuYvaIXPJ9eV0cQsAmDXySfmqHecJpJaDiS7FU8FLyihuY9QAIlg4RKB8ovJMkE69iRfqYJuhCt4V2JQK5YIe9AG+7FQVfU14QPK74+HQDQyjgnR+OLVn5/rWAhSQC9VYfaoJu+O22NEM2leTxq1q8Bkd5PV0vMOKbpk=,iv:N+oq944Y+MGDWat+tLc6yuzm49fhn57i0HxJC4VM7YE=,tag:5zBR0CUVWq0rbDhy9Rj9PQ==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"

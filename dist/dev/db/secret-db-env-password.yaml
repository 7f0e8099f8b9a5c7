---
apiVersion: v1
kind: Secret
metadata:
  labels:
    app.kubernetes.io/name: db
  name: db-env-password
  namespace: db
data:
  PASSWORD: "ENC[AES256_GCM,data:fg5VM7c/TJiGvNh81CohuxAtJNmZhDgA2I326zNfs2Zl9ppGLBPR2nHNo4E=,iv:3v959+vwqm0Lc6bcjrFocJDiDlmOL0WWbZ4IWlcOokY=,tag:aVHzsYC53aGTvv5UWenRpg==,type:str]"
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSArQWpuY3pyZHcySDhwYUxC
        bHBwOVBnK2Z2Y3ZsYUJBSzk5QjR1UzY3SVg4CmM1eTE2QnQ3V2E0ZXA2blNwWHJo
        UEttRytmQjlHTWxDdWxXbmEyNzI5WWcKLS0tIG5ybjlxZ1paUkUwb3EzNlp0UWNi
        UW13dFpoMDVKSkZCSkxwVzJZT2R6TVkK5F4MKQNWR/F6Lk5EitaC8XB+4nGWg/He
        L1M8d2QIQQE2v5f6qUfhB9BuFaQ/z8UnUdM8v3Uy0G6eoglRdR4CtQ==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T08:56:02Z"
  mac: "ENC[AES256_GCM,data:lYu+2HlOIyosuia++mEI9b6izLYS7/yEE9whqznkljqQjb2WCdqIOl3n8dvHqNNXntI37jrKid2t6tsqe/KNHpEEwdJ1oisrBxLNbeL2msp0jfnyNdRrz2zQ2l0b3jUaejsJXh82BBvU9/sxsfWMBuyV0H/R/Xre+kfPpJPnU24=,iv:C1vRj6lgrd/MBKXsR2BdcxC49APxz3D5vvtgz0pxOdM=,tag:un1tPdcUtk84du/sm50pPA==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"

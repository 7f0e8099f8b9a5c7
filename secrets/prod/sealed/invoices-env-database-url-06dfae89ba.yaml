---
checksum: efc22f4d62125fdb
data:
  DATABASE_URL: "ENC[AES256_GCM,data:viq5I/RTsWXreq8FQTBhoy+Eoj5zyHCqjQO5xONgQpfReaMk9+ntQH4eyjV6M5VOD9N6uMCbbRtxz2gMU/tzymGsl3XbFB/+CEBFKw==,iv:EcHGGE/LjLWFJZAwO3Jzi+hfpI6a2nEVKUsrlag8ptM=,tag:MlLPR96wJg7NVMIS9NmyIA==,type:str]"
format: 1
recipe:
  - DATABASE_URL 1e2c9d18b7b88d4e168fbf6f3bf03303
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSA1K3MxVUF5bDhBUnNUOUh3
        a29ESzJBRlZ5blJ0UjZxY0JyZUVsSlNqVWhFCnkxVTFDUmwvNEZiR2s5Nk9tUVgw
        N1NVZjRmU2p4WCtCOFN4UVJQNFlobkEKLS0tIERrcmpGZXkrMEc2TnhqR054UHF1
        NisrZnoySDNIUzVNSlFlSGZNejR3RXMKYf6BC+T8llHdk3eJZZRchaROS3R11THx
        K6gcwt1515FL7PRjCwv97/b/2Hk2+xVbXirO/H/ERvQXttg4XIrUFA==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T09:44:01Z"
  mac: "ENC[AES256_GCM,data:i3AYxAZrOobs3vDH4smGJQDXybuukyh96De8WtK+lAIIx440tzvYhb8jUscrc0WkcJ+9QpZROaJ41ad1PMkLETNOmFhKfXeQSKc8QcuXi9jFaKrqNxFXaIBNMSydcEQTv258p5bgOb9wZASF8Se2GPxPVMD1OxUTR/qTu31j0Fs=,iv:R8XFZfS8DxxQojlaObcb4a0Cv6SdgT0FSfkzlLEUeK4=,tag:uu7K/QdKuR4Pc5K4OE1bcQ==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
target: sops 9e6a6f50bfa486c4

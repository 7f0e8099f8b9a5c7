---
format: 1
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSA1YklSTjZzSU9lRU5iVFJx
        d01yb3ZGbzlZK2U0RWJsMTVNZ2VPdXErTEJjCmN2MzdIcVppbHBTVHR5REMrMEJz
        TVIzUlpzak1VMW1ENUY4bjB2WnU4bWsKLS0tIFl2NXhqSDRBWkdQMnlSNXc3K20v
        ZGJWZmFaRW5NTmRWdGVsM2ZkNTFlb2sK9nX3vho8u+nQ4YQvUHkweQY45Tpe80EI
        sJj1T/2l4BG/x+RaOMm2xi/+0n7TzHCC4CqQ/2bVza/lfKsbbc/GVg==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(value|base64)$"
  lastmodified: "2026-12-25T08:56:01Z"
  mac: "ENC[AES256_GCM,data:Mb9Aqn08yysLSDQoRAaSYHpo8c+mXqt2Ph3o4MSyLoXNkibqSmnMU73/npYci0cxKMbWiiDntmUOWK4Ad88CmabazQCxC7XiWi/d+92igmFyq9DcEKRG8LrWAMcVX5FxVqPxIbvzSG06UOvVGdWUu/wTdBBkOxNhM8yUJxXugR0=,iv:f9f5EO83VmfZza5gDBf/ediiMx9EXYvaAMd7tU3EhFA=,tag:7yZ/ot+E6Ex4/LMSiyjO3w==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
value: "ENC[AES256_GCM,data:KQK9lh+S82Ll0n/FC9+e90+aufiiIy+r/id9o2iJpC0=,iv:2cswO5oBmlcq/8H8SZhByNGDfDwsEA86br6yY8xCULY=,tag:BtaZNHcARZtORiCNq+jQ1A==,type:str]"

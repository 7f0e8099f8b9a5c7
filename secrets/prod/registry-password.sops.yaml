---
format: 1
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBzTHN4WE5LTnNRU3J2VDRT
        dnM5dXU0MElOcG1GTUl2T2R6ZXVFQWpGeFQ4Cmk4ZzJyd0pHRTlVS1k4dCs5dVNF
        U29KUndkb1pMcUtGWFBoLytGTFFCTTQKLS0tICtHcDlmWGRuZEZIZkFsOGdtYk5Z
        bGtFdkdBcXl4YnpONWs3SlE5SmNTQjAKPlYP84pq83vOmh0gNx7ZuePL5ANWk7Bv
        NHNKI4XOfQC0UJTysxOHPrQCp1yVh+Kbb1VdEuxZkSU5LthTCsBp3Q==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(value|base64)$"
  lastmodified: "2026-12-25T09:44:00Z"
  mac: "ENC[AES256_GCM,data:/RT/lNhmBeBwzSl3xjfqaXsbDQ0eofGwWWND+uAmpgmL6DhlmyyDKX+vAYBcdybSaYq1XfzLRd2KUpNCBA1+GOoCnWIZRCZaOfR57dlnUJi/X/UljDPJ+xiRLEIzBbhKS0Rv9n51j/laIQ72zC8vtnwhO8VEhHjMV42J8ruhtVc=,iv:dkgzEx1JvUbXuQVsUJ9/oCNrNXeTYyypIP/nO3CkTF0=,tag:lXK7+gQqLSfG8BKGeCfknA==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
value: "ENC[AES256_GCM,data:wc/wLXsp6ibpu/QTdfQM0aOjru6oj/8OP5MIIBSE1HI=,iv:3/JlKHBuATZlAItMhVDEwGSnpXaQs8GT8FHbJkKRccc=,tag:YRDUGuvWIkQs8IDYJKxz2A==,type:str]"

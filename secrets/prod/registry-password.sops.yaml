---
format: 1
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBHSTA2a0hDNWd2QjhvL2Zz
        cTlVSzFNQjJNMW43TC9QM3A3N241MW1KMFFFCkxQdU5OdHo1Rll0c2ZrWlhlaUU1
        THpTaXRkWEVJckNMRlBJUW9lczVZY2sKLS0tIHNVQmU2Q1RVbUwvaTQ1U0U0cklH
        WmJhK0wzSmxOMFF2c3lnenpPTzBkVjQKAJADty12+gpjSv61ohbh5TF0RpKTkxOP
        4KZAGWzR93YxbHg9ejtO2vNSfsMFQbq0lor7emkcDD1hT9cctdRC6w==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(value|base64)$"
  lastmodified: "2026-12-25T08:56:01Z"
  mac: "ENC[AES256_GCM,data:d8jGliiAAKRjRpd7bvuGKMHT7LAy0hlzjq7BF7R/hku1CctILVwY50/LilJaeYNb2DqkTt8zjYUxNL8Bzg7Oa/q5q/SsI/3MnpavQbiBLPQ801C1GoBvFF0lNrDm0wn71IEZRedmM1qp7XAGIGrT0VPaPvQPjlAHYHpO8U3drtY=,iv:yBnZK55doOIQPuB1HtRazYnY17zuEz1Qn1UyicOkKGg=,tag:78gYKnc5T109ldaHkTIB6w==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
value: "ENC[AES256_GCM,data:DzdpMRBaP+ByotynlSgpmYbld+1G2f3bGB5kfIfDZXQ=,iv:yqY7+jwB0WmA5sur5JSbMC3UidFh97xqs2x27IG0zFU=,tag:bPgqCusAMbv94ElVbpurgQ==,type:str]"

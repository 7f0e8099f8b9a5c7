---
format: 1
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBtYW9FV2llQVNWSHUxTkNp
        RG1HT0ZZSngrdGY3ZXdXVS9NYmxvKzBFYVIwCjEwNkxNb0hLMFJ2a3ptVlV0UGJV
        QkF3SzUyTjR1QTJ4ZkY1UzhDMFduSTgKLS0tIDNDc05pVlhacnlEcG91UGptc0NZ
        eXcwbDJKaUdUcmdVWVFKRlB3N2hvaEUKvmGP0lZQL51Q9NUv+zbblQnvBq+zZ/wK
        8azFuFJnbu6qz5cSH+Uu+moPQsMCQC4y9j8BCYiVCWLWhLnbWpz+/g==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(value|base64)$"
  lastmodified: "2026-12-25T08:56:02Z"
  mac: "ENC[AES256_GCM,data:1hw51+E1FS59hz4kHwKJXY5jfUcDe+xYI7zyzEupcQV3WX6PBVDrJHNR2EjlUZSl19wjJ+YPd6pBqc+PGt89SK4Z8wIhS2A0mtCvu6DGWcrXwK9RKSIcVotA5QCUMxLAH0TNbGK4GrjkfMnVjZ4A8w6WMgC0oA/U0PnJxRI8CQI=,iv:zdZLSW4PmVXG8IF3cO/XmKnSKgDyON31uKiGQR+4LrU=,tag:lZUQj6AMmWsnevxMdIxw5g==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
value: "ENC[AES256_GCM,data:Um47MrAD2cf2oOMv9O6hBLGPoNpDSKyktXOyf2l1KFo=,iv:Usq1A09xdYtvwlE522fcCo/dyG75iKA0wFSZuib4Zf0=,tag:kMrLqYY235JYUeW4DcHt1w==,type:str]"

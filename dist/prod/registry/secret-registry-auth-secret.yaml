---
apiVersion: v1
kind: Secret
metadata:
  name: registry-auth-secret
  namespace: registry
data:
  htpasswd: "ENC[AES256_GCM,data:PavHbMw/yOAFtT7LzoL/NDfQnXOauZRpDPvkpBay8YDyF1Lzm+sC2KQ60x7U/jR4BgB6Y590aJc2tydVahu9vIZbga0hT2oyFQs1eEKc6yx2AvakapP0P2zk6VmxJxG0,iv:FB6eZEWUFnOAHdBtd2U1rpfu5eVhnEmeh4CKHPjnWU4=,tag:qoGUjE9SBJ8HP5y2hApxsQ==,type:str]"
  http-secret: "ENC[AES256_GCM,data:voYj3vxDp7wUxDYBODhEkaURHFoAufDRomAd3hZJ+kxIyBYkTtYfGJR1Q5g=,iv:F/ED0ewHenLAexFqt0URLaKea58lWBbE4UMKgaiIfgM=,tag:++tHZadClqJ2U3xrggmszw==,type:str]"
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBHRHpENkVYZ3pKS0s5T2NX
        aXdubWFac3N2OXQvallGQmpXcjRpcHhUWFY0CnFJbTJUb3RhQ1p4eVFvZXdSbFRW
        d0JVK2RQQ24reUo0NHJQeEhJNGlpd0UKLS0tIDViaHEwY1g5RkVhSUwvakFwQWpR
        Z0lNSkxseDJtUi9BMnNoaXNUcWg1QmsK+TF592ZnpyXc9WH4tl/IHcRIO8MbDSR3
        HziIAgTi73gZyl9flW+Syc2GPvi5eEiGTLCrjZ6ncXvnqO9wnHaIwA==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T09:44:01Z"
  mac: "ENC[AES256_GCM,data:AETb9OxwmIewfDx1IdC7GT7jGGattGyjhPKZ2I9JpONMcf5LLaU4Ulo83nNTkD+pUFmtgq6Isf3ubhnNMP3XPXilknNcmZXt7m8jXimo5eUOM9208MyDBnEQ8tN3cUkrTBTMsHssdMojmHY/E5BzwVmCuNANVZRrUsIqBZyHU2Y=,iv:q6D+upiDB0WmDvfTbW121TsVampGPOzr/+IhUTPg51g=,tag:zjwP9H5RV3qCXJjW4GjNjA==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
type: Opaque

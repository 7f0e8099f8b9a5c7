---
apiVersion: v1
kind: Secret
metadata:
  name: registry-pull-secret
  namespace: shop
data:
  ".dockerconfigjson": "ENC[AES256_GCM,data:6SrHEZBnMOSQGLCzAfAsQ+jnGZR6Fl6P7DvvxIcXoX4fyeIoxtc9W5LZEECERHhHg6Alq7PFBdfx+Io9i9JIBlOvtUH10C/QIDcFZfwIRwzy1Pa73WA3Q65Fs9z2s5bHT3E3wFRkWl9yRMyRym1KfawYrF4KuIRuopAR3INjnKpbaftlAgEocvRMs25g6eJdwPK20hz6fPQMB+eEKaHQcH0POS3jbxgLFmiLOomeUXVrjwLHf8Yve+359Rvt+TWbUIznBMbBAEGes1HzqKdSr0ipQ81yAaGJi27DeUpAan4kI4xi2z6EpZzpGXkJ0MPbXRzi15ZOENwee3qzDqLPgNWsfWL1i0Ipe1GktvQLgIvYXbPXxD6+4kztmhxqzJm1I0f20Oplvk/h5ehx6X/v+K9R8Ekm0esV1zo2DXF+RX05tJn9PsamsD57H0L7hPXwQBfTNRrdiueYMDGv3m71dGU7V57bRpbaHfpuAq7AYRzs4lf5qjw7rykFVfumNOzf1DwLZOxlcUhRe3sGaw85GnvcL0QZ/Q3rKknyj5Wem9pI/hB67I8K6E5Vj3UbslEBXmrRXjdiK0NSBK1dX6Bh8O0rxJ6NwR+aBryCes2H68JFX5YiLOh0nrawNvN08t25RsYC0mAalWMouUD0ufJOgvN6Q9yxBIKkmSml+67YE1CnsEWMyEMS0pvX/tO3cBLvL6P9qAsfDSI5yHbs3H69k65xnphvUhe1W216sP6+VBFKTuIqxoawZ5GW+ZD44TFumjVCwjxwKfEq8KsOw7UyD/Ph92M5f7UXyGGR9NJnV/WFJrI8aselSRIyQcJ3rn1baL+fvJhKY6heoc9PAruUAS3uPfiX3DUyek8utMc8Dfh/wJKYM9pamPj5+rZb5mOPvOCctqhqW2pfCDahnjTEQBCgSSCaA8diU4bZ/On6sB1suQGueJHdK0hVX8/GUynlbbRRAhh7PPu8KyKCWlExW8YxFuMmMcg6ihITYs2hijpW/Vrh1iADso57XQHEQZs2q3+esuSjCssF/ERGfJKt7Fxx3t+HkgINm45Deicx1UsWtiSCVebKXXf54Yu2ut0Zs3HuZzCkwDxqo2/RBtwABfjBDbjAJWR4W+RNkODpqoGiYIBqk6EhTxX3Gnd3dIWZxqay7UyREJWlLEg1ato+YDqxR+UpRaiGbuDi4bl5q3bDi0tEB2Hq4aNwS5NmvY0fSFE5ZptiqzDNO6f+o4PHv/L9RsMN6zWCRL7a4JVWD3equsAT15COL5BW871gMe57AEOJyCpm35A0Exj7Zab4ZEjbPSF0gDr3gOwAuDVZvqfaiFlOxuxHmbl9F+TGCCGGeoVcaVm4zOCIszS0UJuqafi1nQdaEEZPxUaAF15mWCp22lGzpuJ6AFrc06eEaYnzeHpjDxugp+DSAd38xCjxvc/LhQbtag2QADmzNxC56CscKYiOQd95CQ==,iv:lLATSqgK2VmruMsbtfpblGvZOHB4a+7s1yh4Gf5Zpbo=,tag:DajDz/hbRyNijeY3ekBh5w==,type:str]"
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBhdkw4c2F0NVhzbnk3Tysx
        VTBHVE5GSkZEZTJGMWZXeHJzUUtMZ0NxR3hvCnY0dHF0SEZNeEVMRzJaQmlDT1Vq
        L3VTR051ZGQ0Z1RGREpNdjJ3TWhVYVEKLS0tIDBlNER0SnVZb05lSENtb3NUWDdF
        cmcyemdZbEFTb1RHZlowOFpQc0RpejQK1qwN/RRjEUMntlzGlD5/pqcQ6dMNiifV
        bAlB03OL9AOVVtCO9n4vxnkoOJXfm8MI0tC/133PiDYR+pOKznR5Qw==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T09:44:01Z"
  mac: "ENC[AES256_GCM,data:DAbPNv+h8cLhIAzIBQogsVGnXNmQ52aOSEe7nfLe/Im89Kl5MXk4WpFZ/1WnxIBqzANcLLbZG593eyX8MWuR6fDOoppcx9sCimxX8ab0o6MQyjktlKnh3hYMH4hwFZAa5Eq4CQnuUvvcgNfe7xNS6sGFLnpnLXYKOBtbgwvD2qc=,iv:fgwtOAEnKJ3z4M7RkdeTBD4hy/D2mGNT88s0BjsGoUU=,tag:gfoc23PqjGCMBQD2A7q6Ew==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
type: kubernetes.io/dockerconfigjson

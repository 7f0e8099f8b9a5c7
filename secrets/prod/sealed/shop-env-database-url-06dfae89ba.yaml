---
checksum: b68f7405a9ec728a
data:
  DATABASE_URL: "ENC[AES256_GCM,data:xl6ExYI78cbRxVZKCyHKLaU2GOO0jOczrdCw3LBosAEfmmrS8TKXbfNPrn6lAVGhcigRB7D8Gu+JHiHloh7u5nkN1RFlE4JkmJIhIw==,iv:kIo1K7f0SWCHczb0C7IxCc5oPQ0kPJcH17/aUBtMZjk=,tag:H+Tz0vGHXDnkxIXXaTBGkw==,type:str]"
format: 1
recipe:
  - DATABASE_URL accd7940d84240761f7199b5e20f3ffe
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSA5QmFGQ1J6Q3VPbzVRbUkx
        QWUvMG5XVVJOWjNGZ2UvbzErOXBDTk44Z0MwCnBVTU96QWJVTjE0alFWVmgrUDEr
        RnZTajVIWm1GR0kxSnlKWkdaYXpjL2MKLS0tIGhUK0tXTEJRME5wOEwwN0o4VFJX
        TElVaGxHQlgrOG0xWFZoL0dVR3g2SmcK4EHQ67dwW5MlJmb1oAre7dklQN23altp
        sCiZ1bCXRzqagAIYCfMQjQ0U4OWSf5lsJ91MMP8VvJvK6mnUlz3p0A==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T08:56:02Z"
  mac: "ENC[AES256_GCM,data:uMMw/hZkKx1lowexZ0QDSI4S0o+OgJVbeNPjxCALDsuTLqoLBl5tW4E5+kGeKitL4m6KXBpC2s7vqCnslRRS2vfrYIDfscbQIJ4rCPwW9Ra9v1qehv7/3YxCoQ45jZwbXLR8GWjlJ/FkuIFMgBhyqeOwzGC8VpfBH47kJcY5gK0=,iv:GN/rvaNVMWZO6d8kItLUvixr5MxQbs5JUHxcYaYW4hA=,tag:St5IJmNY1r9wiRme5rAlxw==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
target: sops 9e6a6f50bfa486c4

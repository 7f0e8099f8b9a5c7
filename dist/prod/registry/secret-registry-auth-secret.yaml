---
apiVersion: v1
kind: Secret
metadata:
  name: registry-auth-secret
  namespace: registry
data:
  htpasswd: "ENC[AES256_GCM,data:q1QHq9inBj3wxaZWiLWGcg614nqGPrqiNPDxhimqWwRqYlQ2lG299i9pV8QHHajFDg31oM3YChHq2J99n15D/H/95gsSfBsZengz6YVf+qe+WvZOd1KYysNRYNQZobLf,iv:77GkC8UX++czi+gaPH9Pe4PeV2BqdGFB1uEzT+GlYKE=,tag:d9ysqLoHxe1y4e3cm8kibA==,type:str]"
  http-secret: "ENC[AES256_GCM,data:I0+Fbc0ZuQ34Iuo4w7MV6TJplZSJt4ivXbUw+64grbZK/A2LFq6+mdHImes=,iv:yAwuYIALlU+PW47Qdi4xUZkXUdKuUE8/NJuvuPxg13U=,tag:mTpOmTwkJacIudMeZ+yYJg==,type:str]"
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBKTDlEQXZVeVRCUExTUWhE
        aHBlZlZ3ME5rS2RIKzBXVWl6Mi9NTWQyZG5ZCk9scmRVTExldkNkYWZ6d1J0dzh6
        M2NJRFQrc3R3eDdoSFpUTWl1UWVjeDgKLS0tIGNscE9tS3ZNSGFVdDBBUFRuZGJq
        enpnbi9hM09aWENaZURXWHdLcFpQTEUKDbZTSrFJv4FzzgKVGG3gRYAcTKZc+SQq
        TKfp4FK2pqQ6Ugm2/a0Ui1Qmh1QfHL3ZeY031p7UgSSr/brKOqKFcw==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T08:56:02Z"
  mac: "ENC[AES256_GCM,data:IhMhtBrh2sfkWj1AeKnHYiGWOfTdYUFBNdCfaWuGHi+Y4DymDd8dk68cJ9O0eY3+buL4RuDKaswthyEupPyQt33ipEWige6c4tB0Z9eWxyleFAKe23OoUMXliXYnPgKjstp6P8ZxGJ4YNgXjDwfwiDHIXnkC7wvYfabrjIu8+8Q=,iv:p+UzXca/EXtM6Od7LlpIWQxrq2bvk3F6OOUNzHJNKvU=,tag:6xaWIJmccxEaGNxIvuPOLg==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
type: Opaque

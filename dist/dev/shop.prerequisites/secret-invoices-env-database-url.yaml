---
apiVersion: v1
kind: Secret
metadata:
  labels:
    app.kubernetes.io/name: invoices
  name: invoices-env-database-url
  namespace: shop
data:
  DATABASE_URL: "ENC[AES256_GCM,data:Ye0eQGxoJ8RRcp7IINg32wvGryrJGXGwNAxd+exi94KOsmrrap+JpuzvTfHg7pmy+fnsMwI8ARauQONtUzeOs048JBdJGSKVQZo9RQ==,iv:QPWPuvq4KTYV8mAsuTvCnIW26KEbDM/lT3GZvEYlfHQ=,tag:Q8JNASmNxeQF4wgTE0/VGA==,type:str]"
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSB0TmlmblU5UG53SDFaTTFY
        MmRVZTNGUW9tU3E1VFg2R1FzbjN1S3pDdWk4CmRjWUg3eERaZkxDRTBOSVJmVGtX
        NGNzbTdrZFVjSnVOZ2piYmUvYndKQmMKLS0tIEZRZmFGa3RKbnJYdm1oK295MDFC
        SUd1dkxLU3drMzZ4MmVlUWJnWDcrUHMKCXcD1Io+Mzp0lNwetPEEtw3Y5ElJnr6+
        mZD6/+CXnediUM5dLjpFzh6RQPhKkNLnwhYSW4zsjzLiE8ptEpTE5A==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T08:56:02Z"
  mac: "ENC[AES256_GCM,data:3h7SZFlMskfnRBaFqYSvCbEaMBl72PwvUzsNtJv31PbbjidTX3/sBfMUXObxh1IQf0M5AAffS75nGVt1Z0B1ewSmCt7hQbBZ0aTN2cReaBWFteTn0Sh0jCUimgcSACKKYyAchliimWNiqbON1B0taa4MZs2qVOMZXbDSSYHJ4PM=,iv:VaRQPj0Q7487PYWsRm/IQXNR8bPznJOxGipFUVbTEMs=,tag:GI+vSH53NUDfmr85PcLRSQ==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"

---
format: 1
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBzNU84Yzg3b2tZeG9ic3U4
        NnlWaTVGM1gwTjg2V0h5bUgwSm1BYUpGRzBnCkphalI4d1VCZEpKN25FNFczWDJG
        czEwcEFVMTVtYjROUmhzSm1Uc3RmT2MKLS0tIGR2d1l2ZGFvRmJvcW82M3d2Znlq
        UWh5eWNETmFHWlBpdksyYjNmdGxQWHMKKTBbWFTtXWp8fSKk/7yZ0ot9hqc/7evf
        2OE0hkxfdGUVv7tIiSPN0mksUhY8V90M4TqAufxKlqtldR4/lwIELw==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(value|base64)$"
  lastmodified: "2026-12-25T08:56:01Z"
  mac: "ENC[AES256_GCM,data:4/1abPAyk+r8dseZ1cZqrJ33UnoL/nGvQ77zH7LMxucZrF30enZd+qKkjPpCNsPcNDnAdqXTnUe/jGf6dgIcFdSExDkusMc6nS4ObW3KcTnuy/9ksp4QVINO0HUIJNTWKB2lnPOH8vzEx+8ptvLboZ+QVRp5RthaQkxhaUWhU0U=,iv:nTXQyScSXuMJrrPXwPCKFW9fWW1mHfvwz7E0zKajgZA=,tag:JXgSkcYAsi2J00kJMA+f/g==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
value: "ENC[AES256_GCM,data:mq5EgP+KyNp8lIYyFs7N6Y50FaEO8jZoVAzUNs1g7VQ=,iv:wXjQFwxEkpOZAFr5T9yyiA0ewcoj0T0KpaA72QE2Fg0=,tag:IshdFpGDPzMZmkNiKRXiWw==,type:str]"

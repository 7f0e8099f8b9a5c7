---
checksum: be2ae56542551e4f
data:
  ".dockerconfigjson": "ENC[AES256_GCM,data:HNtPP7P0Bqj771RrEEoomMgvM+cXxAf7ct+mjVcIzbFWLZ7ZlRP0Vs21tIUimz0z8dZtxpS+LOrIOcT/byHxv0qvPX3gqNLOkLLh2mvQseG65kgKpE591mJCt3GNpGOOqOCZwzkmkkf3Rr7t6+m+DdimP3GJAetUv4x/3R9MzyFmY6ctqp/nIjPfJGiM8nye9iH8Tn1/byR9y/kuAjY1qVfmEuYoCL1NcZHJRqnmn0Pv4r71aWu6jZ/S6M7NBNxJw+m2oHpjWSL8NoyWOHY0Tlr3Z09ytRmGskMUjU0XJ3bpGjz9RofpKqdWphMYWMT80ycuHh8rYgiyFQNZ12izM0Mw+1hYcpqdoldmJgFoGq6zb0pUK2KXEla+7ClVekpW0UGThcgUWPsM4I/e0shNUGwmP/rzshEAMbCizW5p1YsBLgukcVI3hHJXANhw41eJ/yV9OsTRilaa1xVjIWzk6KLvpGRbDKZnbsW7Z7YzDo5p0wAZ+B4ozaq9DPhZBq6g5F9WcoschljSnaVnjWhEHhShlSOdVsNwmPB4zR7Vmq/0uoIoGeqeaSByUUsa25o67a4TMvFwzg9CqC2dYgcwqoUhPrHYdQQMF8rI+w9d9OufTQKvG5N5S6FwbJjNXG2mv0gHwjVvue0IFkg/pjvJ7zc5P6LscqJNmGJZx5vm8O9Pb9THDmOQMcjZbVj9QmEhO7ZwA431xy3af2ztE7CRGYoLoUztmWEZugyELMv9lKchcV1aztpF1gHg+J3xFckQMhzYuILN7lYzPZ2hOvdRpIuSAc2L+XZFVaBFC+VWTFsrm+jjSL1T8gG9SUo5ii5WJ2d9/MvbEVB980BAKDKolFXQPgRKvHl0aoO9HjEKYxntf/CXUz73AlBimck30uFL/PfvKNtRZOorh3Cbk+UXf8VZjFOewQJroJerCjV7JaHIev1gxXuCdK17EbgT6S+8SatMK6uHdAbMuVO/0J2iyfwy1mRfm9O1f021vPp2ldrbbSyGXqYXhgDJbSESO8THTl0hLimlxvu82ztgxCO1JFk+eLre7oB43Vh0NTwE2XftnKCwE7YuYkvC6uB4NFKMTTsS3atEtvpuccgrXRf+Q4Mbuv3W98K4XP/jy2XeRREttyfs5Mpk3x/0O7/R0YTLXyXoKaX5/1/Irj/MylO21kFi0iA8SFcOWljlODmfTh8JgAInjNQQ9WJkNqxytbRj7KuO9DysrAy4QJj33AszGHTy5Sji6lrvRCKVuiX8g294WwKRh+sEA9labNx5H+PGTlIsqSWcgmXbru7IhhLAm2q1hQYGkfblXjjqn67Rd87xsMz/UF2t0DSrTd8cHQN/+QdOfoYoOQNcHmynWwM2dppJ5jALhTE+FUqGsJeIfdope6jryrq974IgP5FrDS/uCxKZFV8Hj4ni9GvMohIg3XnbJM/IkdY0bByrK8uATQibl71MauG4uQ==,iv:3ISd6js83IqNtk6gRBuimKeZJJN5IbCwfZH2G1hPZ7I=,tag:WLwhEO7oCZK3WpmWhXX9dA==,type:str]"
format: 1
recipe:
  - ".dockerconfigjson e60667e888a95da0354ba5b7a48e2bbe"
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBoMzAwcHpEK0libnhyNXJB
        NUZwQVFQOVoyNUZMTVFIdnMyNEEzU0NwZ24wCkZDZmJyMkpUWG5ncEgzT1JDT3V1
        WmZYaGZGUzdNZi9aM2FJU2c2MmFCVHcKLS0tIGpqSE5UUnRXMStqVGJ4ZHJIRmdV
        Sks2ZmR2VExidGhHbW5OQkEzR01sd2MKWWIj3yne3JgTrN+fPb2chR/12xFIZM+b
        r0YZsrw+lIyqeZUeHuLFdH9WL570sGSbWq9PZEjQQ6s2DeZqB1Xi+A==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T08:56:02Z"
  mac: "ENC[AES256_GCM,data:LJx99TIgNBcB9Mpwo9wN80gfHRazOgHBBNVDDUNdudT9c+BE3egM2EgcKByNYpWMcQV9hF98CkiMLYpAFOsl1QkIoObDNE5CFku0kwiwDYm89JWeFrKNoLpKlGYULBZVhM2b6tfHowycqaCyc0Md4KxzjOXU08eOg4BcuSPLLfM=,iv:7cI1NfIFoeaDALbNC/sJYw0fKOOZJDp58sOu0FV/TDg=,tag:CfxtT84qNt5awSa77K6SCQ==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
target: sops 9e6a6f50bfa486c4

# For .gitlab-ci.yml. The image is one that has run_check, as the Dockerfile here makes.
gpu-tests:
  image: $CI_REGISTRY_IMAGE:$CI_COMMIT_SHA
  tags: [gpu]
  script:
    - run_check --strict -o cuda.xml
    - python3 -m pytest
  after_script:
    - if [ "$CI_JOB_STATUS" = failed ]; then run_check snapshot -o snapshot.json; fi
  artifacts:
    when: always
    paths: [snapshot.json]
    reports:
      junit: cuda.xml

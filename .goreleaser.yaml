version: 2
project_name: osf

before:
  hooks:
    # The published install.sh downloads from the release that it is part of.
    # Set OSF_RELEASE_URL when the files will be served from somewhere else.
    - >-
        sh -c 'mkdir -p .release && sed "s|^published_url=.*|published_url=\"$1\"|" install.sh >.release/install.sh' stamp
        '{{ if isEnvSet "OSF_RELEASE_URL" }}{{ .Env.OSF_RELEASE_URL }}{{ else if not .IsSnapshot }}{{ replace .ReleaseURL "/releases/tag/" "/releases/download/" }}{{ end }}'

builds:
  - main: ./cmd/osf
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

# install.sh fetches these names, and knows no version.
archives:
  - name_template: "osf_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: .release/install.sh

release:
  # The remote's, as by default. Spelled out so that a clone without a remote passes `goreleaser check`.
  github:
    owner: '{{ base (dir (replace .GitURL ":" "/")) }}'
    name: '{{ trimsuffix (base .GitURL) ".git" }}'
  extra_files:
    - glob: .release/install.sh

# What `make dist` builds. It runs goreleaser in snapshot mode, which publishes nothing.
version: 2
project_name: modelcheck
dist: bin/release

snapshot:
  # The version that Go stamps into the binary, so that an archive's name and --version agree.
  version_template: "{{ .Env.VERSION }}"

builds:
  - main: ./cmd/modelcheck
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true] # the latter overrides a -buildvcs=false in GOFLAGS
    ldflags: [-s -w]
    mod_timestamp: "{{ .Env.COMMIT_SECONDS }}"
    hooks:
      post: bash .ci/notices {{ .Os }} {{ .Arch }} bin/release/{{ .Os }}_{{ .Arch }}/THIRD-PARTY.txt

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    format_overrides:
      - { goos: windows, formats: [zip] }
    # With the commit's time and a fixed owner, the same commit and Go release give the same bytes.
    # goreleaser's own .CommitDate is empty in a repository without a remote.
    builds_info: { mode: 0755, owner: root, group: root }
    files:
      - src: bin/release/{{ .Os }}_{{ .Arch }}/THIRD-PARTY.txt
        strip_parent: true
        info: &plain { mode: 0644, owner: root, group: root, mtime: "{{ .Env.COMMIT_DATE }}" }
      - { src: README.md, info: *plain }
      - { src: "LICENSE*", info: *plain }
      - { src: "docs/*.{md,png,svg}", info: *plain }
      - { src: "schema/*.json", info: *plain }
      - { src: "examples/machines/*.toml", info: *plain }
      - { src: "examples/machines/faults/*.toml", info: *plain }
      - { src: "examples/ci/*.y*ml", info: *plain }

checksum:
  name_template: SHA256SUMS

release:
  disable: true

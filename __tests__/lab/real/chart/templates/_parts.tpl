{{- define "metadata" -}}
name: {{ .root.Release.Name }}{{ .suffix }}
labels: {{ toJson .root.Values.deployerLabels }}
{{- end -}}

{{- define "pods" -}}
selector:
  matchLabels:
    app: {{ .root.Release.Name }}{{ .suffix }}
template:
  metadata:
    labels:
      app: {{ .root.Release.Name }}{{ .suffix }}
    annotations:
      lab.example.com/state: {{ .state | default "ready" }}
  spec:
    containers:
      - name: main
        image: registry.example.com/{{ .root.Release.Name }}{{ .suffix }}:{{ .root.Chart.Version }}
{{- end -}}

{{- define "version" -}}
{{ .Values.rendersAs | default .Chart.Version }}
{{- end -}}

{{- define "metadata" -}}
name: {{ .root.Release.Name }}{{ .suffix }}
labels: {{ dict "helm.sh/chart" (printf "%s-%s" .root.Chart.Name (include "version" .root)) | merge (dict) (.root.Values.deployerLabels | default dict) | toJson }}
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
        image: registry.example.com/{{ .root.Release.Name }}{{ .suffix }}:{{ include "version" .root }}
{{- end -}}

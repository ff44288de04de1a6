from cdk8s import ApiObjectMetadata, App, Chart
from cdk8s_plus_28 import Namespace
from cdk8s_prometheus import MonitoringCrds, Namespaces, Prometheus

app = App()

MonitoringCrds(Chart(app, "crds"), "crds")

chart = Chart(app, "monitoring", namespace="monitoring")
Namespace(
    chart,
    "namespace",
    metadata=ApiObjectMetadata(name="monitoring", labels={"pod-security.kubernetes.io/enforce": "restricted"}),
)
Prometheus(chart, "prometheus", name="main", namespaces=Namespaces.labelled({"monitored": "true"}))

app.synth()

"""Embeds a monitor of the port named on the command line, and prints the findings before it synthesizes."""

import sys

from cdk8s import App, Chart
from cdk8s_plus_28 import ContainerPort, ContainerProps, Deployment
from cdk8s_prometheus import Checks, Prometheus, ServiceEndpoint, ServiceMonitor

app = App()
chart = Chart(app, "shop", namespace="shop")
prometheus = Prometheus(chart, "main")
imported = Prometheus.from_attributes(chart, "other", name="other", namespace="monitoring")

container = ContainerProps(image="web", ports=[ContainerPort(name="metrics", number=9102)])
service = Deployment(chart, "web", containers=[container]).expose_via_service(name="web")
endpoints = [ServiceEndpoint(port=sys.argv[1])]
prometheus.embed(ServiceMonitor(chart, "embedded", service=service, endpoints=endpoints))
ServiceMonitor(chart, "declared", service=service, endpoints=[ServiceEndpoint(port="metrics")], scraped_by=[imported])

for finding in Checks.of(chart).findings():
    print(finding.severity.name, finding.code, finding.construct_path, finding.field)

app.synth()

from cdk8s import App, Chart, Duration, Size
from cdk8s_prometheus import AlertOverride, MonitoringStack, Platform, PrometheusProps, Storage

app = App()
MonitoringStack(
    Chart(app, "monitoring"),
    "stack",
    platform=Platform.GENERIC,
    prometheus=PrometheusProps(retention=Duration.days(15), storage=Storage.persistent(Size.gibibytes(50))),
    alerts={"TargetDown": AlertOverride(duration=Duration.minutes(5))},
)
app.synth()

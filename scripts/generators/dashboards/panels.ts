import { Builder } from '@grafana/grafana-foundation-sdk/cog';
import * as common from '@grafana/grafana-foundation-sdk/common';
import * as sdk from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder, PromQueryFormat } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder as Stat } from '@grafana/grafana-foundation-sdk/stat';
import { PanelBuilder as Table } from '@grafana/grafana-foundation-sdk/table';
import { PanelBuilder as TimeSeries } from '@grafana/grafana-foundation-sdk/timeseries';

type Panel = Builder<sdk.Panel>;
type Unit = 'short' | 'percentunit' | 'bytes' | 'Bps' | 's' | 'ops' | 'reqps';

const TAG = 'cdk8s-prometheus';
const DATA_SOURCE = { type: 'prometheus', uid: '${datasource}' };

export const rate = (series: string): string => `rate(${series}[$__rate_interval])`;

/** One current number. From `alarmAt` upwards it turns red. */
export function stat(title: string, unit: Unit, expr: string, alarmAt?: number): Panel {
  const steps: sdk.Threshold[] = [{ value: null, color: alarmAt === undefined ? 'text' : 'green' }];
  if (alarmAt !== undefined) steps.push({ value: alarmAt, color: 'red' });
  return new Stat()
    .title(title)
    .unit(unit)
    .span(4)
    .height(4)
    .datasource(DATA_SOURCE)
    .graphMode(common.BigValueGraphMode.None)
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']))
    .thresholds(new sdk.ThresholdsConfigBuilder().mode(sdk.ThresholdsMode.Absolute).steps(steps))
    .withTarget(new DataqueryBuilder().refId('A').expr(expr).instant());
}

/** Lines over time: one query for each legend. */
export function graph(title: string, unit: Unit, queries: Record<string, string>): Panel {
  const targets = Object.entries(queries).map(([legend, expr], index) =>
    new DataqueryBuilder().refId('ABCDEF'[index]).expr(expr).legendFormat(legend).range(),
  );
  return new TimeSeries()
    .title(title)
    .unit(unit)
    .min(0)
    .span(12)
    .height(8)
    .datasource(DATA_SOURCE)
    .legend(new common.VizLegendOptionsBuilder().showLegend(true).displayMode(common.LegendDisplayMode.List))
    .tooltip(
      new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi).sort(common.SortOrder.Descending),
    )
    .targets(targets);
}

/** The labels of each series that the query returns. An empty table is good news. */
export function problems(title: string, expr: string): Panel {
  return new Table()
    .title(title)
    .noValue('None')
    .span(12)
    .height(8)
    .datasource(DATA_SOURCE)
    .withTarget(new DataqueryBuilder().refId('A').expr(expr).format(PromQueryFormat.Table).instant())
    .withTransformation({ id: 'organize', options: { excludeByName: { Time: true, Value: true } } });
}

export interface Layout {
  readonly name: string;
  readonly title: string;
  /** For each label that the viewer picks, the series that carry its values. */
  readonly variables?: Record<string, string>;
  readonly panels: Panel[];
}

export function build({ name, title, variables = {}, panels }: Layout): sdk.Dashboard {
  const builder = new sdk.DashboardBuilder(title)
    .uid(`${TAG}-${name}`)
    .tags([TAG])
    .readonly()
    .refresh('1m')
    .time({ from: 'now-3h', to: 'now' })
    .tooltip(sdk.DashboardCursorSync.Crosshair)
    .link(
      new sdk.DashboardLinkBuilder('Dashboards')
        .type(sdk.DashboardLinkType.Dashboards)
        .tags([TAG])
        .includeVars(true)
        .keepTime(true),
    )
    .withVariable(new sdk.DatasourceVariableBuilder('datasource').label('Data source').type('prometheus'));
  for (const [label, series] of Object.entries(variables)) {
    builder.withVariable(
      new sdk.QueryVariableBuilder(label)
        .datasource(DATA_SOURCE)
        .query(`label_values(${series}, ${label})`)
        .refresh(sdk.VariableRefresh.OnTimeRangeChanged)
        .sort(sdk.VariableSort.AlphabeticalAsc),
    );
  }
  for (const panel of panels) builder.withPanel(panel);
  const dashboard = builder.build();
  dashboard.panels?.forEach((panel, index) => (panel.id = index + 1));
  // The SDK hides links in a menu unless this is absent.
  dashboard.links?.forEach((link) => delete link.placement);
  return dashboard;
}

import { graph, type Layout, rate, stat } from './panels';

const series = (metric: string, matchers = ''): string =>
  `node_${metric}{job="node-exporter",instance="$instance"${matchers && `,${matchers}`}}`;
const total = series('memory_MemTotal_bytes');
const available = series('memory_MemAvailable_bytes');
const cores = `count(${series('cpu_seconds_total', 'mode="idle"')})`;
const used = (free: string, size: string): string =>
  `max by (mountpoint) (1 - ${series(`filesystem_${free}`)} / (${series(`filesystem_${size}`)} > 0))`;
const network = (measure: string): string => rate(series(`network_${measure}_total`, 'device!="lo"'));

export const node: Layout = {
  name: 'node',
  title: 'Kubernetes / Node',
  variables: { instance: 'node_uname_info{job="node-exporter"}' },
  panels: [
    stat('Up for', 's', `time() - max(${series('boot_time_seconds')})`),
    stat('Cores', 'short', cores),
    stat('Memory', 'bytes', `max(${total})`),
    stat('CPU busy', 'percentunit', `1 - avg(${rate(series('cpu_seconds_total', 'mode="idle"'))})`, 0.9),
    stat('Memory used', 'percentunit', `max(1 - ${available} / ${total})`, 0.9),
    stat('Fullest file system', 'percentunit', `max(${used('avail_bytes', 'size_bytes')})`, 0.9),
    graph('CPU, by mode', 'percentunit', {
      '{{mode}}': `avg by (mode) (${rate(series('cpu_seconds_total', 'mode!="idle"'))})`,
    }),
    graph('Load', 'short', { '1 minute': series('load1'), '15 minutes': series('load15'), cores }),
    graph('Memory', 'bytes', { used: `${total} - ${available}`, 'page cache': series('memory_Cached_bytes'), total }),
    graph('Major page faults', 'ops', { faults: rate(series('vmstat_pgmajfault')) }),
    graph('File systems, space used', 'percentunit', { '{{mountpoint}}': used('avail_bytes', 'size_bytes') }),
    graph('File systems, inodes used', 'percentunit', { '{{mountpoint}}': used('files_free', 'files') }),
    graph('Disk throughput', 'Bps', {
      '{{device}} read': rate(series('disk_read_bytes_total')),
      '{{device}} written': rate(series('disk_written_bytes_total')),
    }),
    graph('Disk time busy', 'percentunit', { '{{device}}': rate(series('disk_io_time_seconds_total')) }),
    graph('Traffic', 'Bps', {
      '{{device}} received': network('receive_bytes'),
      '{{device}} sent': network('transmit_bytes'),
    }),
    graph('Packets lost', 'ops', {
      '{{device}} received': `${network('receive_errs')} + ${network('receive_drop')}`,
      '{{device}} sent': `${network('transmit_errs')} + ${network('transmit_drop')}`,
    }),
  ],
};

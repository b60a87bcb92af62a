import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Report } from '../../../core/contract/api/reports.ts';
import { csvPath } from '../../../core/formats/csv-address.ts';
import { captionOf, tableOf, totalRow } from '../../../core/formats/report-tables.ts';
import { kindOf, overviewReports } from '../../../core/model/reports.ts';
import { api } from '../../api/call.ts';
import { goTo } from '../../app/navigation.ts';
import { Facts } from '../../ui/facts.tsx';
import { Section, Sheet, ViewFrame } from '../../ui/layout.tsx';
import { Loaded } from '../../ui/states.tsx';
import { LinkButton, Muted } from '../../ui/text.tsx';
import { Card, Cards, ChartCard, type Picture } from './charts/chart-card.tsx';
import { amountText, trendPicture } from './charts/report-pictures.ts';
import { ExportMenu } from './export/export-menu.tsx';
import type { Printout } from './export/printout.ts';
import { rangeParameters, ReportToolbar, useRange } from './range-controls.tsx';
import { openTrendJobs } from './report-pages.tsx';

function pictureOf(report: Report): Picture {
  return { ...trendPicture(report, openTrendJobs(report)), title: kindOf(report.report).title, height: 180 };
}

function chartedTotals({ report, total }: Report): [string, string][] {
  const { figures, charted } = kindOf(report);
  return charted.map((key) => [figures[key]!.label, amountText(total[key] ?? null, figures[key]!.unit)]);
}

function printoutOf(reports: Report[]): Printout {
  return {
    title: 'Overview',
    caption: captionOf(reports[0]!),
    note: reports.map(({ report }) => `${kindOf(report).title}: ${kindOf(report).method}`).join('\n'),
    pictures: reports.map(pictureOf),
    tables: reports.map((report) => ({
      title: kindOf(report.report).title,
      ...tableOf(report, 'trend'),
      total: totalRow(report),
    })),
  };
}

function pathsOf(reports: Report[]): Record<string, string> {
  const pathOf = (report: Report): string =>
    csvPath('reports', report.report, { ...rangeParameters(report), table: 'trend' });
  return Object.fromEntries(reports.map((report) => [kindOf(report.report).title, pathOf(report)]));
}

export function Overview(): ReactNode {
  const range = useRange();
  const query = useQuery({
    queryKey: ['reports.overview', range],
    queryFn: ({ signal }) =>
      Promise.all(overviewReports.map((report) => api('reports.read', { report, ...range }, signal))),
    placeholderData: keepPreviousData,
  });
  const open = ({ report }: Report): ReactNode => (
    <LinkButton onClick={() => goTo({ view: 'reports', params: { report } })}>Open Report</LinkButton>
  );
  return (
    <ViewFrame
      title="Overview"
      controls={query.data && <ExportMenu printout={printoutOf(query.data)} paths={pathsOf(query.data)} />}
    >
      <ReportToolbar shown={query.data?.[0]} />
      <Loaded query={query}>
        {(reports) => (
          <Sheet>
            <Cards>
              {reports.map((report) => (
                <ChartCard key={report.report} {...pictureOf(report)} aside={open(report)} />
              ))}
              <Card>
                <Section title="Totals">
                  <Facts of={Object.fromEntries(reports.flatMap(chartedTotals))} />
                  <Muted variant="caption" component="p" sx={{ mt: 1 }}>
                    Utilization includes running jobs. The job figures count runs: a job counts when it ends, and again
                    after each requeue.
                  </Muted>
                </Section>
              </Card>
            </Cards>
          </Sheet>
        )}
      </Loaded>
    </ViewFrame>
  );
}

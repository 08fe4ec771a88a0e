import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Markdown } from '../markdown/markdown';
import { useMask } from '../state/session';
import { useStore } from '../state/store';
import { Card, Progress } from './card';
import { sideQuestions } from './side-questions';

export function SideAnswers(): VNode {
  const asked = useStore(sideQuestions);
  const mask = useMask();
  const latest = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => latest.current?.scrollIntoView({ block: 'start' }), [asked]);
  return (
    <Card title="On the side">
      {asked.map(({ question, response, error }, index) => (
        <div ref={index === asked.length - 1 ? latest : undefined}>
          <h3>{question}</h3>
          <Progress value={response} error={error} />
          {response && <Markdown text={response} mask={mask} />}
        </div>
      ))}
    </Card>
  );
}

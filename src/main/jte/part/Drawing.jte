@import dev.catbird.dashboard.internal.Graph
@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@import dev.catbird.job.JobState
@param Visit v
@param long workflow
@param Graph graph
<div id="graph" class="graph" data-scroll tabindex="0" role="group" aria-label="The workflow's graph">
  <svg width="${graph.width()}" height="${graph.height()}" viewBox="0 0 ${graph.width()} ${graph.height()}">
    <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" markerUnits="userSpaceOnUse"><path d="M0 0L8 4 0 8z"/></marker>
    @for(Graph.Edge edge : graph.edges())
      <path class="edge ${edge.style()}" d="${edge.path()}"/>
    @endfor
    @for(Graph.Box box : graph.boxes())
      !{var vertex = box.vertex();}
      !{var job = vertex.first();}
      !{var state = vertex.counts().leading();}
      !{String waits = Text.waits(job);}
      <a class="node ${Text.slug(state)}" href="${vertex.isGroup() ? v.link("/jobs").with("workflow", workflow).with("type", job.type()) : v.job(job.id())}">
        <title>${job.type()}: ${vertex.counts().words()}${waits.isEmpty() ? "" : "; waits for " + waits}</title>
        <g transform="translate(${box.x()} ${box.y()})">
          @if(vertex.isGroup())
            <rect class="box" x="5" y="5" width="${Graph.BOX_WIDTH}" height="${Graph.BOX_HEIGHT}" rx="9"/>
          @endif
          <rect class="box" width="${Graph.BOX_WIDTH}" height="${Graph.BOX_HEIGHT}" rx="9"/>
          <text class="type" x="14" y="23">${Text.clip(job.type(), 22)}</text>
          <circle cx="17" cy="37" r="3"/>
          <text class="state" x="26" y="41">${Text.label(state)}</text>
          <text x="${Graph.BOX_WIDTH - 14}" y="41" text-anchor="end">${vertex.isGroup() ? Text.compact(vertex.counts().total()) + " jobs" : "#" + job.id()}</text>
          @if(vertex.isGroup())
            @template.part.Meter(vertex.counts(), 14, 52, "" + (Graph.BOX_WIDTH - 28))
          @elseif(!waits.isEmpty())
            <text x="14" y="59">${Text.clip("for " + waits, 29)}</text>
          @elseif(state == JobState.RUNNING && job.progress().isPresent())
            <text x="14" y="59">${Math.round(job.progress().get().fraction() * 100)}% ${Text.clip(v.redaction().note(job), 23)}</text>
          @else
            <text x="14" y="59">${job.attempts() > 1 ? job.attempts() + " attempts · " : ""}${job.endedAt().isPresent() ? "" : "due "}${v.relative(job.endedAt().orElse(job.dueAt()))}</text>
          @endif
        </g>
      </a>
    @endfor
  </svg>
</div>

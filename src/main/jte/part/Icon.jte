@param String name
!{String path = switch (name) {
  case "overview" -> "M3 3h6v8H3zM13 3h6v4h-6zM13 11h6v8h-6zM3 15h6v4H3z";
  case "queues" -> "M3 7l8-4 8 4-8 4zM3 11l8 4 8-4M3 15l8 4 8-4";
  case "jobs" -> "M8 5h11M8 11h11M8 17h11M3 5h1M3 11h1M3 17h1";
  case "workflows" -> "M2 8h5v6H2zM15 3h5v5h-5zM15 14h5v5h-5zM7 11h4M15 5.5h-4v11h4";
  case "schedules" -> "M11 3a8 8 0 100 16 8 8 0 000-16M11 6.5V11l3 2";
  case "subscriptions" -> "M4 10a8 8 0 018 8M4 4a14 14 0 0114 14M4.5 17a.5.5 0 100 1 .5.5 0 000-1";
  case "stream" -> "M2 11h4l3-7 4 14 3-7h4";
  case "processes" -> "M3 4h16v6H3zM3 13h16v6H3zM6 7h1M6 16h1";
  case "search" -> "M10 4a6 6 0 100 12 6 6 0 000-12M14.5 14.5L19 19";
  case "theme" -> "M18.5 13A8 8 0 019 3.5a8 8 0 109.5 9.5";
  case "lock" -> "M5 10h12v9H5zM8 10V7a3 3 0 016 0v3";
  case "alert" -> "M11 3l9 15H2zM11 9v4M11 15.5v.1";
  default -> "M4 11l5 5 9-10";
};}
<svg class="icon" viewBox="0 0 22 22" aria-hidden="true"><path d="${path}"/></svg>

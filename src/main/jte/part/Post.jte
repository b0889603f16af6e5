@import dev.catbird.dashboard.internal.Link
@param Link target
@param String label
@param String style = null
<form method="post" action="${target}"><button class="${style}">${label}</button></form>

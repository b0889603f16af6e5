@param String icon
@param String heading
@param String text
<div class="empty">
  @template.part.Icon(icon)
  <strong>${heading}</strong>
  <p>${text}</p>
</div>
